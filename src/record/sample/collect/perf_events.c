#include "record/sample/collect/perf_events.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/processor.h"

#include <errno.h>
#include <glib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

enum { ALL_SAMPLE_RINGS_LIMIT = 64 << 20, LARGEST_RECORD = UINT16_MAX, USUAL_RECORD = 2 << 10 };

// A sample takes the whole size of its copy in the ring, however shallow its stack is. An ordinary
// user may lock 516 KiB for each processor, and `ulimit -l` beyond that.
typedef struct {
  size_t sample_ring, switch_ring, copy;
} Sizes;

static const Sizes SIZES[] = {{4 << 20, 1 << 20, 60 << 10},    {2 << 20, 512 << 10, 60 << 10},
                              {1 << 20, 256 << 10, 32 << 10},  {512 << 10, 128 << 10, 16 << 10},
                              {256 << 10, 128 << 10, 8 << 10}, {64 << 10, 32 << 10, 4 << 10}};

typedef struct {
  struct perf_event_mmap_page *head; // The records follow it. Null until the ring is mapped.
  size_t size;
  int fd;
  uint64_t end; // When it was last drained.
  bool was_full;
} Ring;

// The clock is event 0, those of -e follow, and this is the one that only tells of switches.
enum { SWITCH_EVENT = MOST_SAMPLED_EVENTS + 1 };

typedef struct {
  int fd;
  uint32_t event;
} Instance;

struct PerfEvents {
  const SampleSettings *settings;
  Sizes sizes;
  int processor_count;
  Ring *switch_rings, *sample_rings;
  VEC(Instance) instances;
  Map event_by_id;
  Attribute switch_attribute, sample_attribute;
  bool lacks_ring_memory;
  char wrapped[LARGEST_RECORD];
};

static const SampledEvent CPU_CLOCK = {.type = PERF_TYPE_SOFTWARE,
                                       .config = PERF_COUNT_SW_CPU_CLOCK};

static struct perf_event_attr common_attribute(const SampledEvent *event, pid_t thread) {
  return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                  .type = event->type,
                                  .config = event->config,
                                  .exclude_user = event->excludes_user,
                                  .exclude_kernel = event->excludes_kernel,
                                  .exclude_hv = true,
                                  .inherit = thread != PERF_ALL_THREADS,
                                  .disabled = thread == PERF_OWN_CHILDREN,
                                  .enable_on_exec = thread == PERF_OWN_CHILDREN,
                                  .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                  .sample_id_all = true,
                                  .use_clockid = true,
                                  .clockid = CLOCK_MONOTONIC};
}

static struct perf_event_attr switch_attribute(pid_t thread) {
  SampledEvent dummy = {NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, .excludes_kernel = true};
  struct perf_event_attr attribute = common_attribute(&dummy, thread);
  attribute.mmap = attribute.mmap2 = attribute.comm = attribute.comm_exec = true;
  attribute.task = attribute.context_switch = true;
  return attribute;
}

static struct perf_event_attr sample_attribute(const PerfEvents *events, uint32_t index,
                                               pid_t thread) {
  const SampleSettings *settings = events->settings;
  SampledEvent event = index ? settings->events.items[index - 1] : CPU_CLOCK;
  event.excludes_kernel |= !settings->sees_kernel;
  struct perf_event_attr attribute = common_attribute(&event, thread);
  attribute.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                           PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attribute.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
  attribute.exclude_callchain_user = true;
  attribute.exclude_callchain_kernel = event.excludes_kernel;
  attribute.exclude_idle = !index;
  attribute.sample_regs_user = PROCESSOR_PERF_REGISTERS;
  attribute.sample_stack_user = (uint32_t)events->sizes.copy;
  attribute.freq = index != 0;
  attribute.sample_period = index ? settings->frequency_hz : (uint64_t)settings_period_ns(settings);
  return attribute;
}

static int open_event(const struct perf_event_attr *attribute, pid_t thread, int processor) {
  return (int)syscall(SYS_perf_event_open, attribute, thread, processor, -1, PERF_FLAG_FD_CLOEXEC);
}

int perf_events_try(const SampledEvent *event, pid_t thread) {
  struct perf_event_attr attribute = common_attribute(event, thread);
  attribute.disabled = true;
  attribute.enable_on_exec = false;
  int fd = open_event(&attribute, thread, thread == PERF_ALL_THREADS ? sched_getcpu() : -1);
  return fd < 0 ? errno : close(fd);
}

int perf_events_try_clock(pid_t thread, bool includes_kernel) {
  SampledEvent clock = CPU_CLOCK;
  clock.excludes_kernel = !includes_kernel;
  return perf_events_try(&clock, thread);
}

static bool join_ring(PerfEvents *events, Ring *ring, size_t size, int fd) {
  if (ring->head)
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0;
  void *head = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  events->lacks_ring_memory = head == MAP_FAILED;
  if (head != MAP_FAILED)
    *ring = (Ring){head, size, .fd = fd};
  return head != MAP_FAILED;
}

// A processor may be offline, or of a kind that lacks the event. Returns the error number.
static int open_on_processors(PerfEvents *events, uint32_t event, pid_t thread) {
  struct perf_event_attr attribute =
      event == SWITCH_EVENT ? switch_attribute(thread) : sample_attribute(events, event, thread);
  // Nobody waits to be woken, and each waking costs the program an interrupt.
  attribute.watermark = true;
  attribute.wakeup_watermark = UINT32_MAX;
  int failure = 0;
  bool has_any = false;
  for (int processor = 0; processor < events->processor_count; processor++) {
    int fd = open_event(&attribute, thread, processor);
    failure = fd < 0 ? errno : 0;
    if (failure == ENODEV || failure == ENOENT)
      continue;
    if (failure)
      return failure;
    VEC_PUSH(&events->instances, (Instance){fd, event});
    uint64_t id = 0;
    ioctl(fd, PERF_EVENT_IOC_ID, &id);
    *map_slot(&events->event_by_id, (MapKey){.first = id}) = event;
    if (event == SWITCH_EVENT
            ? !join_ring(events, &events->switch_rings[processor], events->sizes.switch_ring, fd)
            : !join_ring(events, &events->sample_rings[processor], events->sizes.sample_ring, fd))
      return errno;
    has_any = true;
  }
  return has_any ? 0 : failure;
}

// On failure, `*event` is the one that failed.
static int open_thread(PerfEvents *events, pid_t thread, uint32_t *event) {
  int failure = open_on_processors(events, *event = SWITCH_EVENT, thread);
  for (uint32_t next = 0; !failure && next <= events->settings->events.count; next++)
    failure = open_on_processors(events, *event = next, thread);
  return failure;
}

static Attribute decode(struct perf_event_attr attribute) {
  return attribute_decode(wire_over((Str){(const char *)&attribute, sizeof attribute}, false));
}

static PerfEvents *new_events(const SampleSettings *settings, Sizes sizes) {
  PerfEvents *events = memory_new(1, sizeof *events);
  events->settings = settings;
  events->sizes = sizes;
  events->processor_count = get_nprocs_conf();
  events->switch_rings = memory_new(2 * (size_t)events->processor_count, sizeof(Ring));
  events->sample_rings = events->switch_rings + events->processor_count;
  events->switch_attribute = decode(switch_attribute(PERF_ALL_THREADS));
  events->sample_attribute = decode(sample_attribute(events, 0, PERF_ALL_THREADS));
  return events;
}

PerfEvents *perf_events_open(SampleSettings *settings, pid_t thread, int *cause, Error *error) {
  settings->sees_kernel = perf_events_try_clock(thread, true) == 0;
  const Sizes *sizes = SIZES, *smallest = &SIZES[COUNT_OF(SIZES) - 1];
  while (sizes + 2 < smallest && sizes->sample_ring * get_nprocs() > ALL_SAMPLE_RINGS_LIMIT)
    sizes++;
  for (;; sizes++) {
    PerfEvents *events = new_events(settings, *sizes);
    uint32_t event;
    int failure = open_thread(events, thread, &event);
    if (!failure) {
      settings->perf_copy_size = sizes->copy;
      return events;
    }
    bool lacks_memory = events->lacks_ring_memory;
    perf_events_close(events);
    if (lacks_memory && sizes < smallest)
      continue;
    settings->sees_kernel = false;
    bool is_chosen = !lacks_memory && event != 0 && event != SWITCH_EVENT;
    *cause = lacks_memory ? ENOMEM : is_chosen ? 0 : failure;
    error_set(error, "cannot sample the event %s: %s",
              is_chosen ? settings->events.items[event - 1].name : "cpu-clock", strerror(failure));
    return NULL;
  }
}

int perf_events_add(PerfEvents *events, pid_t thread) {
  uint32_t event;
  return open_thread(events, thread, &event);
}

void perf_events_close(PerfEvents *events) {
  if (!events)
    return;
  for (Ring *ring = events->switch_rings; ring < events->sample_rings + events->processor_count;
       ring++)
    if (ring->head)
      munmap(ring->head, page_size() + ring->size);
  VEC_EACH (instance, &events->instances)
    close(instance->fd);
  VEC_FREE(&events->instances);
  map_free(&events->event_by_id);
  free(events->switch_rings);
  free(events);
}

// Records are aligned to eight bytes, so only a body can straddle the end of the ring.
static Record read_record(PerfEvents *events, const Ring *ring, uint64_t position, size_t *size) {
  const char *data = (const char *)ring->head + page_size();
  const struct perf_event_header *header = (const void *)(data + position % ring->size);
  *size = header->size;
  size_t start = (position + sizeof *header) % ring->size, before_end = ring->size - start;
  Str body = {data + start, header->size - sizeof *header};
  if (body.size > before_end) {
    memcpy(mempcpy(events->wrapped, body.data, before_end), data, body.size - before_end);
    body.data = events->wrapped;
  }
  return (Record){header->type, header->misc, wire_over(body, false)};
}

void perf_events_drain(PerfEvents *events, int64_t until_ns, PerfReceiver *receive, void *context) {
  for (Ring *ring = events->switch_rings; ring < events->sample_rings + events->processor_count;
       ring++) {
    if (!ring->head)
      continue;
    bool has_samples = ring >= events->sample_rings;
    const Attribute *attribute =
        has_samples ? &events->sample_attribute : &events->switch_attribute;
    uint64_t end = __atomic_load_n(&ring->head->data_head, __ATOMIC_ACQUIRE);
    uint64_t position = ring->head->data_tail;
    size_t next_size = USUAL_RECORD + (has_samples ? events->sizes.copy : 0);
    if (end != ring->end)
      ring->was_full = end - position + next_size > ring->size;
    ring->end = end;
    for (size_t size; position < end; position += size) {
      Record record = read_record(events, ring, position, &size);
      Origin origin = record_origin(&record, attribute);
      if ((int64_t)origin.time_ns > until_ns)
        break;
      receive(context, &record, attribute,
              has_samples ? map_get(&events->event_by_id, (MapKey){.first = origin.event_id}) : 0);
    }
    __atomic_store_n(&ring->head->data_tail, position, __ATOMIC_RELEASE);
  }
}

void perf_events_find_full(const PerfEvents *events, bool *of_samples, bool *of_switches) {
  for (int processor = 0; processor < events->processor_count; processor++) {
    *of_samples |= events->sample_rings[processor].was_full;
    *of_switches |= events->switch_rings[processor].was_full;
  }
}

// The clock never waits for a counter, so its running time is the whole.
void perf_events_stop(PerfEvents *events, EventTotal *totals) {
  uint64_t running_ns[SWITCH_EVENT] = {0};
  if (!events->settings->events.count)
    return;
  VEC_EACH (instance, &events->instances)
    ioctl(instance->fd, PERF_EVENT_IOC_DISABLE, 0);
  VEC_EACH (instance, &events->instances) {
    struct {
      uint64_t count, running_ns;
    } reading;
    if (instance->event == SWITCH_EVENT ||
        read(instance->fd, &reading, sizeof reading) != sizeof reading)
      continue;
    running_ns[instance->event] += reading.running_ns;
    if (instance->event)
      totals[instance->event - 1].count += reading.count;
  }
  for (size_t i = 0; i < events->settings->events.count; i++)
    totals[i].coverage = events->settings->events.items[i].type == PERF_TYPE_SOFTWARE
                             ? 1
                             : (double)running_ns[i + 1] / (double)MAX(running_ns[0], 1);
}
