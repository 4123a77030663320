#include "io/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

namespace brisant::hdf5 {
namespace {

/// The innermost entry of HDF5's error stack, which is the one that names the cause.
std::string cause() {
  std::string text;
  const auto keepFirst = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepFirst, &text);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void check(hid_t status, const std::string& action) {
  if (status < 0) throw Error(fmt::format("cannot {} ({})", action, cause()));
}

/// HDF5 would print its own stack for every failure. The setting belongs to the calling thread.
void silenceLibrary() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

Handle propertyList(hid_t kind) { return {H5Pcreate(kind), "make a property list"}; }

/// Without times, equal states give equal files.
Handle untimedCreation(hid_t kind) {
  Handle list = propertyList(kind);
  check(H5Pset_obj_track_times(list, false), "switch off time stamps");
  return list;
}

Handle spaceOf(const std::vector<hsize_t>& shape) {
  return {shape.empty() ? H5Screate(H5S_SCALAR)
                        : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr),
          "make a dataspace"};
}

std::vector<hsize_t> slowestFirst(const Int3& n) {
  return {static_cast<hsize_t>(n[2]), static_cast<hsize_t>(n[1]), static_cast<hsize_t>(n[0])};
}

/// A box in a dataset, and the dense array in memory that matches it.
struct Selection {
  Selection(hid_t dataset, const Box& box)
      : in_file(H5Dget_space(dataset), "read a dataspace"), in_memory(spaceOf(slowestFirst(box.size))) {
    check(box.cells() == 0 ? H5Sselect_none(in_file)
                           : H5Sselect_hyperslab(in_file, H5S_SELECT_SET, slowestFirst(box.first).data(),
                                                 nullptr, slowestFirst(box.size).data(), nullptr),
          "select a box");
  }
  Handle in_file;
  Handle in_memory;
};

void put(hid_t object, const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
         const void* values) {
  const Handle attribute(H5Acreate2(object, name.c_str(), type, spaceOf(shape), H5P_DEFAULT, H5P_DEFAULT),
                         "create " + name);
  check(H5Awrite(attribute, type, values), "write " + name);
}

Handle openAttribute(hid_t object, const std::string& name, hssize_t count) {
  Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT), "open the attribute " + name);
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), "read " + name)) != count) {
    throw Error(fmt::format("the attribute {} does not have {} values", name, count));
  }
  return attribute;
}

template <class T>
T get(hid_t object, const std::string& name, hid_t type, hssize_t count) {
  T value{};
  check(H5Aread(openAttribute(object, name, count), type, &value), "read " + name);
  return value;
}

}  // namespace

Handle::Handle(hid_t id, const std::string& action) : id_(id) { check(id, action); }

Handle::Handle(Handle&& other) noexcept
    : id_(std::exchange(other.id_, H5I_INVALID_HID)), collective_(other.collective_) {}

Handle::~Handle() {
  const bool abandoned = collective_ && std::uncaught_exceptions() > 0;
  if (id_ >= 0 && !abandoned) H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), "close the file"); }

Handle openForReading(const std::filesystem::path& path) {
  silenceLibrary();
  if (!std::ifstream(path)) throw Error(fmt::format("cannot open it ({})", std::strerror(errno)));
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "open it as HDF5"};
}

Handle createInParallel(const std::filesystem::path& path, MPI_Comm ranks,
                        const std::map<std::string, std::string>& hints) {
  silenceLibrary();
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  const std::unique_ptr<MPI_Info, decltype(&MPI_Info_free)> info_owner(&info, MPI_Info_free);
  for (const auto& [name, value] : hints) MPI_Info_set(info, name.c_str(), value.c_str());

  const Handle access = propertyList(H5P_FILE_ACCESS);
  check(H5Pset_fapl_mpio(access, ranks, info), "choose MPI-IO");
  // The format of HDF5 1.8 is the first with checksums, and every reader in use opens it.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), "choose the format");
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, untimedCreation(H5P_FILE_CREATE), access),
                "create the file")
      .collective();
}

Handle createGroup(hid_t parent, const std::string& name) {
  return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, untimedCreation(H5P_GROUP_CREATE), H5P_DEFAULT),
                "create " + name)
      .collective();
}

Handle openGroup(hid_t parent, const std::string& name) {
  return {H5Gopen2(parent, name.c_str(), H5P_DEFAULT), "open the group " + name};
}

void writeAttribute(hid_t object, const std::string& name, const std::string& text) {
  // Of fixed length: VTK reads no other, and parallel HDF5 writes no other.
  const Handle type(H5Tcopy(H5T_C_S1), "make a string type");
  check(H5Tset_size(type, text.size()), "size a string type");
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), "pad a string type");
  put(object, name, type, {}, text.data());
}
void writeAttribute(hid_t object, const std::string& name, double value) {
  put(object, name, H5T_NATIVE_DOUBLE, {}, &value);
}
void writeAttribute(hid_t object, const std::string& name, std::int64_t value) {
  put(object, name, H5T_NATIVE_INT64, {}, &value);
}
void writeAttribute(hid_t object, const std::string& name, std::span<const double> values) {
  put(object, name, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
}
void writeAttribute(hid_t object, const std::string& name, std::span<const std::int64_t> values) {
  put(object, name, H5T_NATIVE_INT64, {values.size()}, values.data());
}

std::string readText(hid_t object, const std::string& name) {
  const Handle attribute = openAttribute(object, name, 1);
  const Handle type(H5Aget_type(attribute), "read " + name);
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) {
    throw Error(fmt::format("the attribute {} is not a string of fixed length", name));
  }
  std::string text(H5Tget_size(type), '\0');
  check(H5Aread(attribute, type, text.data()), "read " + name);
  return text;
}
double readReal(hid_t object, const std::string& name) {
  return get<double>(object, name, H5T_NATIVE_DOUBLE, 1);
}
std::int64_t readInteger(hid_t object, const std::string& name) {
  return get<std::int64_t>(object, name, H5T_NATIVE_INT64, 1);
}
Real3 readThreeReals(hid_t object, const std::string& name) {
  return get<Real3>(object, name, H5T_NATIVE_DOUBLE, 3);
}

bool hasLink(hid_t parent, const std::string& name) {
  const htri_t exists = H5Lexists(parent, name.c_str(), H5P_DEFAULT);
  check(exists, "look for " + name);
  return exists > 0;
}

Array Array::create(hid_t parent, const std::string& name, const Int3& cells) {
  const Handle creation = untimedCreation(H5P_DATASET_CREATE);
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER), "switch off filling");
  return {Handle(H5Dcreate2(parent, name.c_str(), H5T_IEEE_F64LE, spaceOf(slowestFirst(cells)), H5P_DEFAULT,
                            creation, H5P_DEFAULT),
                 "create " + name)
              .collective(),
          name};
}

Array Array::open(hid_t parent, const std::string& name) {
  return {Handle(H5Dopen2(parent, name.c_str(), H5P_DEFAULT), "open the dataset " + name), name};
}

std::vector<hsize_t> Array::shape() const {
  const Handle space(H5Dget_space(dataset_), "read the shape of " + name_);
  std::vector<hsize_t> extents(static_cast<std::size_t>(std::max(H5Sget_simple_extent_ndims(space), 0)));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  return extents;
}

bool Array::hasShapeOf(const Int3& cells) const { return shape() == slowestFirst(cells); }

bool Array::holdsNumbers() const {
  const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(dataset_), "read the type of " + name_));
  return kind == H5T_INTEGER || kind == H5T_FLOAT;
}

void Array::read(const Box& box, double* values) const {
  const Selection selection(dataset_, box);
  check(H5Dread(dataset_, H5T_NATIVE_DOUBLE, selection.in_memory, selection.in_file, H5P_DEFAULT, values),
        "read " + name_);
}

void Array::write(const Box& box, const double* values) const {
  const Selection selection(dataset_, box);
  const Handle transfer = propertyList(H5P_DATASET_XFER);
  check(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE), "choose collective writes");
  check(H5Dwrite(dataset_, H5T_NATIVE_DOUBLE, selection.in_memory, selection.in_file, transfer, values),
        "write " + name_);
}

}  // namespace brisant::hdf5
