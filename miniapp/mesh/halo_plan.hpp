// Where every ghost cell gets its value: the geometry of an exchange, with no memory or MPI in it.
#pragma once

#include <vector>

#include "mesh/layout.hpp"
#include "mesh/split.hpp"

namespace brisant {

/// Which ghost cells of a field a stencil reads.
struct HaloShape {
  int components;
  int depth;
  bool edges;         ///< Also the ghost cells that lie past two or three faces.
  bool has_momentum;  ///< Components 1 to 3 change sign in a reflecting wall.
  /// The stencil looks past the ends of a row by itself, unless a message brings those cells.
  bool skips_row_ends = false;
};

/// A box of values in an array. A stride is negative in a mirror, and zero where one cell is repeated.
struct StridedBox {
  std::int64_t start;
  std::array<std::int64_t, 3> strides;
  std::int64_t component_stride;
};

/// One copy of a box. It can express a wall, a periodic wrap, packing and unpacking.
struct Transfer {
  Int3 size;
  StridedBox from;
  StridedBox to;
  unsigned negated;  ///< A bit for each component.
};

/// A run of values in the send or the receive buffer.
struct Message {
  int peer;
  std::int64_t start;
  std::int64_t count;
};

struct HaloPlan {
  std::vector<Transfer> local;   ///< Field to field.
  std::vector<Transfer> pack;    ///< Field to send buffer.
  std::vector<Transfer> unpack;  ///< Receive buffer to field.
  std::vector<Message> sends;    ///< One for each peer.
  std::vector<Message> receives;
  std::int64_t send_count = 0;
  std::int64_t receive_count = 0;
  /// By axis and side: whether that face's ghost cells arrive in a message.
  std::array<std::array<bool, 2>, 3> remote{};
};

/// Every ghost cell comes straight from the rank that owns its source, so one round of messages fills
/// faces, edges and corners. With `self_messages`, a rank sends its own periodic images through MPI.
HaloPlan planHalo(const Mesh& mesh, const Split& split, int rank, const HaloShape& shape, bool self_messages);

}  // namespace brisant
