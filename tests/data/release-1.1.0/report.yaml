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
- "--dump"
- "dump.h5"
- "--report"
- "report.yaml"
platform:
  host: "node1"
  model: omp
  model_compiler: "GCC 12.2.0"
  kernels: tuned
  device: "AMD EPYC"
  device_number: 0
  is_gpu: false
  ranks: 2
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
  states:
  - {state: 1, density: 2.0, energy: 0.5}
  - {state: 2, density: 0.25, energy: 30.0, geometry: rectangle, xmin: 0.2, xmax: 2.3, ymin: 2.7, ymax: 4.9}
solver:
  name: ppcg
  preconditioner: none
  stopping_rule: relative
  stopping_formula: "sqrt(r.z) < eps * norm(r0)"
  eps: 1.0e-15
  halo_depth: 1
  overlap: never
  reproducible: false
  face_mean: arithmetic
  cg_form: one-pass
  inner_steps: 12
decomposition:
  x_ranks: 2
  y_ranks: 1
  z_ranks: 1
  staging_buffer: false
  transport: mpi
  loopback: false
steps:
- {step: 1, time: 0.25, iterations: 14, converged: true, residual: 2.1516685640556114e-17, initial_residual: 53.98388431397837, seconds: 0.005102324999825214, inner_iterations: 108, cg_iterations: 6, lowest_eigenvalue: 1.7132194377303809, highest_eigenvalue: 19.045884950781918, seconds_after_switch: 0.004114244999982475}
- {step: 2, time: 0.5, iterations: 9, converged: true, residual: 5.031627768264339e-16, initial_residual: 10.713102350866373, seconds: 0.004202930999781529, inner_iterations: 108, cg_iterations: 1, lowest_eigenvalue: 1.7132194377303809, highest_eigenvalue: 19.045884950781918, seconds_after_switch: 0.003957841999636003}
summaries:
- {step: 0, time: 0.0, volume: 77.0, mass: 140.875, energy: 125.75, u: 153.0625}
- {step: 2, time: 0.5, volume: 77.0, mass: 140.875, energy: 125.74999999999997, u: 189.43687911950866}
heat_flow: {}
heat_made: 0.0
work:
  steps: 2
  unconverged_steps: 0
  iterations: 23
  inner_iterations: 216
  operator_applications: 245
  halo_exchanges: 245
  global_sums: 47
  messages: 245
  message_bytes: 43560
seconds:
  startup: 0.054780214999937016
  solve: 0.009305255999606743
  output: 0.026500706000661012
joules:
  solve: null
  gpu: null
  cpu: null
memory:
  field_bytes: 112400
  field_bytes_per_rank: 56200
  field_bytes_per_cell: 729.8701298701299
  resident_bytes: 47931392
profile:
  activities:
  - {name: start_step, kind: kernel, seconds: 3.676e-06, least_seconds: 3.5850000000000004e-06, most_seconds: 3.767e-06, imbalance: 1.0247551686615888, calls: 2, bytes: 4928, gigabytes_per_second: 1.3082028139102735}
  - {name: ppcg_end, kind: kernel, seconds: 3.2041e-05, least_seconds: 2.9945000000000002e-05, most_seconds: 3.4137e-05, imbalance: 1.0654161855123123, calls: 18, bytes: 110880, gigabytes_per_second: 3.2480885842341154}
  - {name: clear_double, kind: kernel, seconds: 2.81035e-05, least_seconds: 2.7270000000000005e-05, most_seconds: 2.8936999999999998e-05, imbalance: 1.0296582276228938, calls: 18, bytes: 175104, gigabytes_per_second: 6.051214707813527}
  - {name: copy_double, kind: kernel, seconds: 2.4899e-05, least_seconds: 2.4311e-05, most_seconds: 2.5487000000000002e-05, imbalance: 1.0236154062412146, calls: 18, bytes: 44352, gigabytes_per_second: 1.7401812688821754}
  - {name: add_step_double, kind: kernel, seconds: 2.6300000000000002e-06, least_seconds: 1.773e-06, most_seconds: 3.4870000000000002e-06, imbalance: 1.3258555133079848, calls: 1, bytes: 3696, gigabytes_per_second: 1.0599369085173502}
  - {name: pack_double, kind: kernel, seconds: 0.0003555, least_seconds: 0.0003338680000000001, most_seconds: 0.000377132, imbalance: 1.0608495077355837, calls: 245, bytes: 138864, gigabytes_per_second: 0.3682106000021213}
  - {name: unpack_double, kind: kernel, seconds: 0.00037736300000000013, least_seconds: 0.00037695300000000035, most_seconds: 0.000377773, imbalance: 1.0010864870164797, calls: 245, bytes: 138864, gigabytes_per_second: 0.3675858253501442}
  - {name: true_residual, kind: kernel, seconds: 1.9753e-05, least_seconds: 1.52e-05, most_seconds: 2.4306e-05, imbalance: 1.2304966334227714, calls: 4, bytes: 19712, gigabytes_per_second: 0.8109931704105982}
  - {name: cg_curvature, kind: kernel, seconds: 3.340750000000001e-05, least_seconds: 3.248000000000001e-05, most_seconds: 3.4335e-05, imbalance: 1.0277632268203245, calls: 16, bytes: 59136, gigabytes_per_second: 1.7223241590214067}
  - {name: pcg_advance, kind: kernel, seconds: 2.6334000000000002e-05, least_seconds: 2.621e-05, most_seconds: 2.6458000000000003e-05, imbalance: 1.0047087415508469, calls: 8, bytes: 59136, gigabytes_per_second: 2.2350895759316654}
  - {name: pcg_advance_u, kind: kernel, seconds: 2.3979500000000003e-05, least_seconds: 2.3543e-05, most_seconds: 2.4416e-05, imbalance: 1.0182030484372067, calls: 8, bytes: 78848, gigabytes_per_second: 3.2293577981651373}
  - {name: cg_lean, kind: kernel, seconds: 5.360550000000001e-05, least_seconds: 4.245e-05, most_seconds: 6.476100000000001e-05, imbalance: 1.2081036460810926, calls: 7, bytes: 34496, gigabytes_per_second: 0.5326662651904696}
  - {name: cg_lean_u, kind: kernel, seconds: 8.7365e-06, least_seconds: 7.444e-06, most_seconds: 1.0029000000000002e-05, imbalance: 1.147942539918732, calls: 2, bytes: 14784, gigabytes_per_second: 1.4741250373915644}
  - {name: cheby_steps, kind: kernel, seconds: 0.0006401204999999999, least_seconds: 0.0006373979999999997, most_seconds: 0.0006428430000000001, imbalance: 1.0042531054699861, calls: 216, bytes: 1862784, gigabytes_per_second: 2.8977277500104996}
  - {name: halo_exchange, kind: communication, seconds: 0.005871270999477929, least_seconds: 0.005636185998810106, most_seconds: 0.006106356000145752, imbalance: 1.040039882452833, calls: 245, bytes: 87120, gigabytes_per_second: 0.014267101360929587}
  - {name: global_sum, kind: communication, seconds: 0.0013027525008055818, least_seconds: 0.0010462370005370758, most_seconds: 0.0015592680010740878, imbalance: 1.1969027118427213, calls: 47, bytes: 0, gigabytes_per_second: 0.0}
  levels: []
checks:
  true_residual: 2.603603313264088e-15
  error_bound: 4.768889549973604e-15
  energy_drift: -2.2601757002309348e-16
  known_answer: null
  reference: null
notes: []
warnings: []
interrupted: false
verdict: UNCHECKED
