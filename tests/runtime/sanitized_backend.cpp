// The sanitized programs have neither MPI nor CUDA, whose libraries the sanitizers cannot see into.
#include "support/backend.hpp"

brisant::runtime::Backend brisant::testing::backend() { return runtime::Backend::Cpu; }
