// A FUSE file system of one file, "disk", which lives in memory and sleeps in each read. Its
// attribute user.microseconds sets for how long. Arguments: the size in bytes, then FUSE's own.
#define FUSE_USE_VERSION 312

#include <errno.h>
#include <fuse3/fuse.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

static char* bytes;
static off_t size;
static atomic_long microseconds;

static void* start(struct fuse_conn_info* connection, struct fuse_config* config) {
  connection->max_background = connection->congestion_threshold = 256;
  config->direct_io = 1;
  return NULL;
}

static int describe(const char* path, struct stat* status, struct fuse_file_info* file) {
  (void)file;
  if (strcmp(path, "/") != 0 && strcmp(path, "/disk") != 0) return -ENOENT;
  *status = (struct stat){.st_mode = (path[1] == '\0' ? S_IFDIR : S_IFREG) | 0700, .st_size = size};
  return 0;
}

static int read_slowly(const char* path, char* to, size_t count, off_t at,
                       struct fuse_file_info* file) {
  const struct timespec pause = {.tv_nsec = microseconds * 1000};

  (void)path, (void)file;
  if (at + (off_t)count > size) return 0;
  if (pause.tv_nsec > 0) nanosleep(&pause, NULL);
  memcpy(to, bytes + at, count);
  return (int)count;
}

static int write_at_once(const char* path, const char* from, size_t count, off_t at,
                         struct fuse_file_info* file) {
  (void)path, (void)file;
  if (at + (off_t)count > size) return -ENOSPC;
  memcpy(bytes + at, from, count);
  return (int)count;
}

static int set_latency(const char* path, const char* name, const char* value, size_t length,
                       int flags) {
  char digits[7] = {0};

  (void)path, (void)flags;
  if (strcmp(name, "user.microseconds") != 0 || length >= sizeof(digits)) return -EINVAL;
  memcpy(digits, value, length);
  microseconds = strtol(digits, NULL, 10);
  return 0;
}

int main(int count, char** arguments) {
  static const struct fuse_operations operations = {.init = start,
                                                    .getattr = describe,
                                                    .read = read_slowly,
                                                    .write = write_at_once,
                                                    .setxattr = set_latency};

  if (count < 3) return 2;
  size = strtoll(arguments[1], NULL, 10);
  bytes =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return 1;
  // The kernel would otherwise let each sleep last 50 microseconds longer.
  prctl(PR_SET_TIMERSLACK, 1);
  arguments[1] = arguments[0];
  return fuse_main(count - 1, arguments + 1, &operations, NULL);
}
