/* With FRAMESCOPE_DISABLE, framescope.h includes this to turn each call into a constant. The call
 * stays in the branch that is never taken, so it is still type-checked and its variables count as
 * used, but nothing is left to link. */
#ifndef FRAMESCOPE_DISABLED_H
#define FRAMESCOPE_DISABLED_H

/* A bare 0 would draw a warning wherever a result is ignored. */
static inline uint8_t framescope_zero(void) { return 0; } /* NOLINT(modernize-*): this is C. */

#define FRAMESCOPE_SKIP(call) (0 ? (call) : (void)0)
#define FRAMESCOPE_SKIP_FOR(value, call) (0 ? (call) : (value))

#define framescope_start(...) FRAMESCOPE_SKIP_FOR(NULL, framescope_start(__VA_ARGS__))
#define framescope_stop(...) FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_stop(__VA_ARGS__))
#define framescope_shared() FRAMESCOPE_SKIP_FOR(NULL, framescope_shared())
#define framescope_recording_id(...) FRAMESCOPE_SKIP_FOR("", framescope_recording_id(__VA_ARGS__))
#define framescope_name(...) FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_name(__VA_ARGS__))
#define framescope_program(...) FRAMESCOPE_SKIP(framescope_program(__VA_ARGS__))
#define framescope_property(...) FRAMESCOPE_SKIP(framescope_property(__VA_ARGS__))
#define framescope_quality(...) FRAMESCOPE_SKIP(framescope_quality(__VA_ARGS__))
#define framescope_now(...) FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_now(__VA_ARGS__))
#define framescope_stream_open(...) \
  FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_stream_open(__VA_ARGS__))
#define framescope_context_open(...) FRAMESCOPE_SKIP_FOR(NULL, framescope_context_open(__VA_ARGS__))
#define framescope_context_close(...) FRAMESCOPE_SKIP(framescope_context_close(__VA_ARGS__))
#define framescope_wants_detail(...) \
  FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_wants_detail(__VA_ARGS__))
#define framescope_frame_begin(...) FRAMESCOPE_SKIP(framescope_frame_begin(__VA_ARGS__))
#define framescope_present_begin(...) FRAMESCOPE_SKIP(framescope_present_begin(__VA_ARGS__))
#define framescope_present(...) FRAMESCOPE_SKIP(framescope_present(__VA_ARGS__))
#define framescope_submit(...) FRAMESCOPE_SKIP(framescope_submit(__VA_ARGS__))
#define framescope_interruption(...) FRAMESCOPE_SKIP(framescope_interruption(__VA_ARGS__))
#define framescope_sensor_reading(...) FRAMESCOPE_SKIP(framescope_sensor_reading(__VA_ARGS__))
#define framescope_target_create(...) \
  FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_target_create(__VA_ARGS__))
#define framescope_target_update(...) FRAMESCOPE_SKIP(framescope_target_update(__VA_ARGS__))
#define framescope_target_delete(...) FRAMESCOPE_SKIP(framescope_target_delete(__VA_ARGS__))
#define framescope_pass_begin(...) \
  FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_pass_begin(__VA_ARGS__))
#define framescope_pass_end(...) FRAMESCOPE_SKIP(framescope_pass_end(__VA_ARGS__))
#define framescope_pass_ops(...) FRAMESCOPE_SKIP(framescope_pass_ops(__VA_ARGS__))
#define framescope_target_access(...) FRAMESCOPE_SKIP(framescope_target_access(__VA_ARGS__))
#define framescope_draw(...) FRAMESCOPE_SKIP(framescope_draw(__VA_ARGS__))
#define framescope_reads(...) FRAMESCOPE_SKIP(framescope_reads(__VA_ARGS__))
#define framescope_group_push(...) FRAMESCOPE_SKIP(framescope_group_push(__VA_ARGS__))
#define framescope_group_pop(...) FRAMESCOPE_SKIP(framescope_group_pop(__VA_ARGS__))
#define framescope_gpu_clock(...) FRAMESCOPE_SKIP(framescope_gpu_clock(__VA_ARGS__))
#define framescope_gpu_calibrate(...) FRAMESCOPE_SKIP(framescope_gpu_calibrate(__VA_ARGS__))
#define framescope_gpu_timestamps(...) FRAMESCOPE_SKIP(framescope_gpu_timestamps(__VA_ARGS__))
#define framescope_gpu_elapsed(...) FRAMESCOPE_SKIP(framescope_gpu_elapsed(__VA_ARGS__))
#define framescope_gpu_run(...) FRAMESCOPE_SKIP(framescope_gpu_run(__VA_ARGS__))
#define framescope_gpu_unknown(...) FRAMESCOPE_SKIP(framescope_gpu_unknown(__VA_ARGS__))
#define framescope_timer_status(...) FRAMESCOPE_SKIP(framescope_timer_status(__VA_ARGS__))
#define framescope_retime_requested(...) \
  FRAMESCOPE_SKIP_FOR(framescope_zero(), framescope_retime_requested(__VA_ARGS__))
#define framescope_span_begin(...) FRAMESCOPE_SKIP(framescope_span_begin(__VA_ARGS__))
#define framescope_span_end(...) FRAMESCOPE_SKIP(framescope_span_end(__VA_ARGS__))
#define framescope_counter(...) FRAMESCOPE_SKIP(framescope_counter(__VA_ARGS__))
#define framescope_event(...) FRAMESCOPE_SKIP(framescope_event(__VA_ARGS__))
#define framescope_region(...) FRAMESCOPE_SKIP(framescope_region(__VA_ARGS__))
#define framescope_tally(...) FRAMESCOPE_SKIP(framescope_tally(__VA_ARGS__))

#endif
