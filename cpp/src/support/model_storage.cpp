// Where a ModelFile's bytes go: a file, replaced atomically, or memory.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>

#include "support/checks.hpp"
#include "viewfold/model_file.hpp"

namespace viewfold {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// Without this, a power cut could leave the rename on disk but not the data.
void flush_to_disk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  check(descriptor >= 0);
  const bool is_flushed = ::fsync(descriptor) == 0;
  check(::close(descriptor) == 0 && is_flushed);
}

struct MemoryReader : std::streambuf {
  explicit MemoryReader(std::string_view bytes) {
    char* begin = const_cast<char*>(bytes.data());  // a get area is only read
    setg(begin, begin, begin + bytes.size());
  }
};

}  // namespace

void ModelFile::write(const fs::path& path) const {
  fs::path draft;
  try {
    // Replace the file that a link points to, and keep its permissions.
    const fs::path target = fs::weakly_canonical(path);
    const fs::file_status old = fs::status(target);
    if (fs::is_other(old)) reject("path must name a regular file; ", path, " is not one");
    std::random_device random;
    draft = target.parent_path() / concatenate(".viewfold-", random(), '-', random());
    std::filebuf out;
    check(out.open(draft, std::ios::out | std::ios::binary) != nullptr);
    encode(out);
    check(out.close() != nullptr);
    flush_to_disk(draft);
    if (fs::is_regular_file(old)) fs::permissions(draft, old.permissions());
    fs::rename(draft, target);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw fs::filesystem_error("cannot save", path, error.code());
  }
}

ModelFile ModelFile::read(const fs::path& path) {
  std::filebuf in;
  std::error_code error;
  if (fs::is_directory(path, error)) {
    throw fs::filesystem_error("cannot load", path, make_error_code(std::errc::is_a_directory));
  }
  // The size comes from the open file, since a save may replace the path at any moment.
  const bool is_open = in.open(path, std::ios::in | std::ios::binary) != nullptr;
  const std::streamoff size = is_open ? std::streamoff(in.pubseekoff(0, std::ios::end)) : -1;
  if (size < 0) throw fs::filesystem_error("cannot load", path, {errno, std::generic_category()});
  in.pubseekpos(0);
  return decode(in, size, path.string());
}

std::string ModelFile::to_bytes() const {
  std::stringbuf out(std::ios::out);
  encode(out);
  return out.str();
}

ModelFile ModelFile::from_bytes(std::string_view bytes) {
  MemoryReader in(bytes);
  return decode(in, bytes.size(), "the saved model");
}

}  // namespace viewfold
