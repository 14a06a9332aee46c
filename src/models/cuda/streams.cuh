/* What every model over CUDA or HIP gives the transports: pinned memory, and a second stream. */
#ifndef TEALEAF_SRC_MODELS_CUDA_STREAMS_CUH
#define TEALEAF_SRC_MODELS_CUDA_STREAMS_CUH

#include "src/models/cuda/runtime.cuh"

namespace {

bool check(Backend *backend, GPU(Error_t) error) {
  if (error != GPU(Success))
    REPORT_FAULT(backend, "%s", GPU(GetErrorString)(error));
  return !*backend->fault;
}

void pin(Backend *backend, void *memory, size_t bytes) {
  check(backend, bytes ? GPU(HostRegister)(memory, bytes, GPU(HostRegisterDefault))
                       : GPU(HostUnregister)(memory));
}

/* The stream for messages. Its high priority puts them ahead of the interior's waiting blocks. */
GPU(Stream_t) side_stream(Backend *backend) {
  int least, most;
  if (!backend->side_queue && check(backend, GPU(DeviceGetStreamPriorityRange)(&least, &most)) &&
      check(backend,
            GPU(EventCreateWithFlags)((GPU(Event_t) *)&backend->mark, GPU(EventDisableTiming))))
    check(backend, GPU(StreamCreateWithPriority)((GPU(Stream_t) *)&backend->side_queue,
                                                 GPU(StreamNonBlocking), most));
  return (GPU(Stream_t))backend->side_queue;
}

void close_streams(Backend *backend) {
  if (backend->side_queue)
    (void)GPU(StreamDestroy)((GPU(Stream_t))backend->side_queue);
  if (backend->mark)
    (void)GPU(EventDestroy)((GPU(Event_t))backend->mark);
}

void copy_aside(Backend *backend, Buffer buffer, void *memory, size_t bytes, bool uploads) {
  GPU(Stream_t) stream = side_stream(backend);
  if (check(backend,
            GPU(MemcpyAsync)(uploads ? buffer : memory, uploads ? memory : buffer, bytes,
                             uploads ? GPU(MemcpyHostToDevice) : GPU(MemcpyDeviceToHost), stream)))
    check(backend, GPU(StreamSynchronize)(stream));
}

[[maybe_unused]] GPU(Stream_t) default_stream() { return nullptr; }

template <auto LAUNCHES> void *stream_handle(Backend *backend, Stream stream) {
  return stream == SIDE_STREAM ? side_stream(backend) : LAUNCHES();
}

template <auto LAUNCHES> void follow(Backend *backend, Stream stream) {
  const GPU(Stream_t) both[] = {LAUNCHES(), side_stream(backend)};
  if (check(backend, GPU(EventRecord)((GPU(Event_t))backend->mark, both[!stream])))
    check(backend, GPU(StreamWaitEvent)(both[stream], (GPU(Event_t))backend->mark, 0));
}

template <auto LAUNCHES> bool is_idle(Backend *backend) {
  const GPU(Error_t) error = GPU(StreamQuery)(LAUNCHES());
  if (error != GPU(ErrorNotReady))
    check(backend, error);
  return error != GPU(ErrorNotReady);
}

#ifdef __HIP_PLATFORM_AMD__
constexpr char NCCL_LIBRARY[] = "librccl.so.1";
#else
constexpr char NCCL_LIBRARY[] = "libnccl.so.2";
#endif

template <auto LAUNCHES>
const Streams STREAMS = {NCCL_LIBRARY, stream_handle<LAUNCHES>, follow<LAUNCHES>,
                         is_idle<LAUNCHES>};

} // namespace

#endif
