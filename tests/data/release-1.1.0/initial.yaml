format_version: 1
program:
  version: "1.1.0"
  commit: "f49918825a84"
  compiler: "gcc (Debian 12.2.0-14+deb12u1) 12.2.0"
  flags: "-O3 -march=native"
  mpi: "Open MPI v4.1.4"
command:
- "tealeaf"
- "--model"
- "omp"
- "-o"
- "/dev/null"
- "--initial"
- "dump.h5"
- "--report"
- "initial.yaml"
platform:
  host: "node1"
  model: omp
  model_compiler: "GCC 12.2.0"
  kernels: tuned
  device: "AMD EPYC"
  device_number: 0
  is_gpu: false
  ranks: 1
  idle_ranks: 0
  threads: 1
  nodes: 1
deck: "tea.in"
problem:
  dialect: reference
  x_cells: 14
  y_cells: 11
  xmin: -1.0
  xmax: 6.0
  ymin: 2.0
  ymax: 13.0
  periodic_x: false
  periodic_y: false
  medium_seed: 1
  initial_timestep: 0.25
  end_time: 10.0
  end_step: 2
  tl_coefficient: density
  tl_solver: ppcg
  tl_preconditioner_type: none
  tl_stop: relative
  tl_eps: 1.0e-15
  tl_max_iters: 10000
  tl_fixed_iterations: 0
  tl_cg_form: auto
  tl_ch_cg_presteps: 5
  tl_ch_cg_epslim: 1.0
  tl_ch_cg_errswitch: false
  tl_ppcg_inner_steps: 12
  tl_multigrid_precision: auto
  halo_depth: auto
  tl_overlap: auto
  tl_reproducible: false
  tl_check_result: false
  summary_frequency: 10
  visit_frequency: 0
  dump_frequency: 0
  checkpoint_frequency: 0
  test_problem: 0
  profiler_on: true
  verbose_on: false
  reflective_boundary: false
  initial_file: "dump.h5"
  states:
  - {state: 1, density: 2.0, energy: 0.5}
  - {state: 2, density: 0.25, energy: 30.0, geometry: rectangle, xmin: 0.2, xmax: 2.3, ymin: 2.7, ymax: 4.9}
solver:
  name: ppcg
  preconditioner: none
  stopping_rule: relative
  stopping_formula: "sqrt(r.z) < eps * norm(r0)"
  eps: 1.0e-15
  halo_depth: 24
  overlap: never
  reproducible: false
  face_mean: arithmetic
  cg_form: one-pass
  inner_steps: 12
decomposition:
  x_ranks: 1
  y_ranks: 1
  z_ranks: 1
  staging_buffer: false
  transport: mpi
  loopback: false
steps:
- {step: 1, time: 0.25, iterations: 14, converged: true, residual: 4.014453403783272e-17, initial_residual: 3.853916214831599, seconds: 0.0006760060000488011, inner_iterations: 132, cg_iterations: 5, lowest_eigenvalue: 1.3672167388204715, highest_eigenvalue: 16.778248798248583, seconds_after_switch: 0.0005259049999040144}
- {step: 2, time: 0.5, iterations: 9, converged: true, residual: 1.8482766635381976e-17, initial_residual: 2.104618292863697, seconds: 0.0002972659999613825, inner_iterations: 108, cg_iterations: 1, lowest_eigenvalue: 1.3672167388204715, highest_eigenvalue: 21.0, seconds_after_switch: 0.0002821890002451255}
summaries:
- {step: 0, time: 0.0, volume: 77.0, mass: 140.875, energy: 125.75, u: 189.43687911950866}
- {step: 2, time: 0.5, volume: 77.0, mass: 140.875, energy: 125.75, u: 198.65160867211335}
heat_flow: {}
heat_made: 0.0
work:
  steps: 2
  unconverged_steps: 0
  iterations: 23
  inner_iterations: 240
  operator_applications: 270
  halo_exchanges: 50
  global_sums: 50
  messages: 0
  message_bytes: 0
seconds:
  startup: 0.037815536000380234
  solve: 0.0009732720000101835
  output: 0.0001878929997474188
joules:
  solve: null
  gpu: null
  cpu: null
memory:
  field_bytes: 122608
  field_bytes_per_rank: 122608
  field_bytes_per_cell: 796.1558441558442
  resident_bytes: 20127744
profile:
  activities:
  - {name: start_step, kind: kernel, seconds: 4.308e-06, least_seconds: 4.308e-06, most_seconds: 4.308e-06, imbalance: 1.0, calls: 2, bytes: 4928, gigabytes_per_second: 1.1439182915506034}
  - {name: ppcg_end, kind: kernel, seconds: 3.5060000000000007e-05, least_seconds: 3.5060000000000007e-05, most_seconds: 3.5060000000000007e-05, imbalance: 1.0, calls: 20, bytes: 123200, gigabytes_per_second: 3.5139760410724468}
  - {name: clear_double, kind: kernel, seconds: 5.366500000000001e-05, least_seconds: 5.366500000000001e-05, most_seconds: 5.366500000000001e-05, imbalance: 1.0, calls: 29, bytes: 322944, gigabytes_per_second: 6.017776949594707}
  - {name: copy_double, kind: kernel, seconds: 2.9502000000000013e-05, least_seconds: 2.9502000000000013e-05, most_seconds: 2.9502000000000013e-05, imbalance: 1.0, calls: 21, bytes: 51744, gigabytes_per_second: 1.753914988814317}
  - {name: add_step_double, kind: kernel, seconds: 1.4465000000000001e-05, least_seconds: 1.4465000000000001e-05, most_seconds: 1.4465000000000001e-05, imbalance: 1.0, calls: 4, bytes: 14784, gigabytes_per_second: 1.0220532319391635}
  - {name: true_residual, kind: kernel, seconds: 2.0509000000000003e-05, least_seconds: 2.0509000000000003e-05, most_seconds: 2.0509000000000003e-05, imbalance: 1.0, calls: 5, bytes: 24640, gigabytes_per_second: 1.201423765176264}
  - {name: cg_curvature, kind: kernel, seconds: 4.2306000000000005e-05, least_seconds: 4.2306000000000005e-05, most_seconds: 4.2306000000000005e-05, imbalance: 1.0, calls: 17, bytes: 62832, gigabytes_per_second: 1.485179407176287}
  - {name: pcg_advance, kind: kernel, seconds: 3.0578000000000004e-05, least_seconds: 3.0578000000000004e-05, most_seconds: 3.0578000000000004e-05, imbalance: 1.0, calls: 9, bytes: 66528, gigabytes_per_second: 2.17568186277716}
  - {name: pcg_advance_u, kind: kernel, seconds: 1.9375000000000003e-05, least_seconds: 1.9375000000000003e-05, most_seconds: 1.9375000000000003e-05, imbalance: 1.0, calls: 8, bytes: 78848, gigabytes_per_second: 4.0695741935483865}
  - {name: cg_lean, kind: kernel, seconds: 4.9581000000000005e-05, least_seconds: 4.9581000000000005e-05, most_seconds: 4.9581000000000005e-05, imbalance: 1.0, calls: 7, bytes: 34496, gigabytes_per_second: 0.6957503882535648}
  - {name: cg_lean_u, kind: kernel, seconds: 6.613e-06, least_seconds: 6.613e-06, most_seconds: 6.613e-06, imbalance: 1.0, calls: 1, bytes: 7392, gigabytes_per_second: 1.1177982761227885}
  - {name: cheby_steps, kind: kernel, seconds: 0.0005153460000000001, least_seconds: 0.0005153460000000001, most_seconds: 0.0005153460000000001, imbalance: 1.0, calls: 40, bytes: 344960, gigabytes_per_second: 0.6693755263454066}
  - {name: halo_exchange, kind: communication, seconds: 0.0, least_seconds: 0.0, most_seconds: 0.0, imbalance: 1.0, calls: 50, bytes: 0, gigabytes_per_second: 0.0}
  - {name: global_sum, kind: communication, seconds: 0.0, least_seconds: 0.0, most_seconds: 0.0, imbalance: 1.0, calls: 50, bytes: 0, gigabytes_per_second: 0.0}
  levels: []
checks:
  true_residual: 1.1380204817132038e-14
  error_bound: 7.008182502613892e-15
  energy_drift: 0.0
  known_answer: null
  reference: null
notes:
- "the residual grew, so the eigenvalue bounds were too narrow. The step starts again, with the upper bound estimated afresh as 21 in place of 16.7782"
warnings: []
interrupted: false
verdict: UNCHECKED
