format_version: 1
program:
  version: "1.0.0"
  commit: "f803ea1738ca"
  compiler: "gcc (Debian 12.2.0-14+deb12u1) 12.2.0"
  flags: "-O3 -g -march=x86-64-v3"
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
deck: "tea.in"
problem:
  dialect: reference
  x_cells: 14
  y_cells: 11
  xmin: -1.0
  xmax: 6.0
  ymin: 2.0
  ymax: 13.0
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
  halo_depth: 12
  overlap: never
  cg_form: one-pass
  inner_steps: 12
decomposition:
  x_ranks: 1
  y_ranks: 1
  staging_buffer: false
steps:
- {step: 1, time: 0.25, iterations: 14, converged: true, residual: 4.014453403780339e-17, initial_residual: 3.853916214831599, seconds: 0.00034706099995673867, inner_iterations: 132, cg_iterations: 5, lowest_eigenvalue: 1.3672167388204333, highest_eigenvalue: 16.778248798248114, seconds_after_switch: 0.0002971970000089641}
- {step: 2, time: 0.5, iterations: 9, converged: true, residual: 1.848276663536878e-17, initial_residual: 2.104618292863697, seconds: 0.00021165599991945783, inner_iterations: 108, cg_iterations: 1, lowest_eigenvalue: 1.3672167388204333, highest_eigenvalue: 21.0, seconds_after_switch: 0.00020202899986543343}
summaries:
- {step: 0, time: 0.0, volume: 77.0, mass: 140.875, energy: 125.75, u: 189.43687911950866}
- {step: 2, time: 0.5, volume: 77.0, mass: 140.875, energy: 125.75, u: 198.65160867211335}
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
  startup: 0.03729436200001146
  solve: 0.0005587169998761965
  output: 0.0001234230001045944
memory:
  field_bytes: 122496
  field_bytes_per_rank: 122496
  field_bytes_per_cell: 795.4285714285714
  resident_bytes: 21164032
profile:
  activities:
  - {name: start_step, kind: kernel, seconds: 3.3060000532714184e-06, least_seconds: 3.3060000532714184e-06, most_seconds: 3.3060000532714184e-06, imbalance: 1.0, calls: 2, bytes: 9856, gigabytes_per_second: 2.981246170957286}
  - {name: true_residual, kind: kernel, seconds: 3.6769997677765787e-06, least_seconds: 3.6769997677765787e-06, most_seconds: 3.6769997677765787e-06, imbalance: 1.0, calls: 3, bytes: 14784, gigabytes_per_second: 4.02066927758868}
  - {name: cg_curvature, kind: kernel, seconds: 1.9046000261369045e-05, least_seconds: 1.9046000261369045e-05, most_seconds: 1.9046000261369045e-05, imbalance: 1.0, calls: 17, bytes: 62832, gigabytes_per_second: 3.2989603663632194}
  - {name: pcg_advance, kind: kernel, seconds: 1.2174999710623524e-05, least_seconds: 1.2174999710623524e-05, most_seconds: 1.2174999710623524e-05, imbalance: 1.0, calls: 9, bytes: 66528, gigabytes_per_second: 5.46431224486599}
  - {name: pcg_advance_u, kind: kernel, seconds: 1.13610005882947e-05, least_seconds: 1.13610005882947e-05, most_seconds: 1.13610005882947e-05, imbalance: 1.0, calls: 8, bytes: 78848, gigabytes_per_second: 6.940233774940344}
  - {name: ppcg_end, kind: kernel, seconds: 2.2793999960413203e-05, least_seconds: 2.2793999960413203e-05, most_seconds: 2.2793999960413203e-05, imbalance: 1.0, calls: 20, bytes: 123200, gigabytes_per_second: 5.404931131612}
  - {name: clear_double, kind: kernel, seconds: 3.021100019395817e-05, least_seconds: 3.021100019395817e-05, most_seconds: 3.021100019395817e-05, imbalance: 1.0, calls: 29, bytes: 322944, gigabytes_per_second: 10.68961629627161}
  - {name: copy_double, kind: kernel, seconds: 1.712099992801086e-05, least_seconds: 1.712099992801086e-05, most_seconds: 1.712099992801086e-05, imbalance: 1.0, calls: 21, bytes: 51744, gigabytes_per_second: 3.022253385758392}
  - {name: add_step_double, kind: kernel, seconds: 3.6980000004405156e-06, least_seconds: 3.6980000004405156e-06, most_seconds: 3.6980000004405156e-06, imbalance: 1.0, calls: 4, bytes: 14784, gigabytes_per_second: 3.9978366679932105}
  - {name: cg_lean, kind: kernel, seconds: 1.774199972714996e-05, least_seconds: 1.774199972714996e-05, most_seconds: 1.774199972714996e-05, imbalance: 1.0, calls: 7, bytes: 34496, gigabytes_per_second: 1.944312959672296}
  - {name: cg_lean_u, kind: kernel, seconds: 3.6359999739943305e-06, least_seconds: 3.6359999739943305e-06, most_seconds: 3.6359999739943305e-06, imbalance: 1.0, calls: 1, bytes: 7392, gigabytes_per_second: 2.033003314870631}
  - {name: cheby_steps, kind: kernel, seconds: 0.00032317899990630394, least_seconds: 0.00032317899990630394, most_seconds: 0.00032317899990630394, imbalance: 1.0, calls: 40, bytes: 344960, gigabytes_per_second: 1.0673960873076864}
  - {name: halo_exchange, kind: communication, seconds: 0.0, least_seconds: 0.0, most_seconds: 0.0, imbalance: 1.0, calls: 50, bytes: 0, gigabytes_per_second: 0.0}
  - {name: global_sum, kind: communication, seconds: 0.0, least_seconds: 0.0, most_seconds: 0.0, imbalance: 1.0, calls: 50, bytes: 0, gigabytes_per_second: 0.0}
  levels: []
checks:
  true_residual: 1.1165106477636696e-14
  energy_drift: 0.0
  known_answer: null
  reference: null
notes:
- "the residual grew, so the eigenvalue bounds were too narrow. The step starts again, with the upper bound estimated afresh as 21 in place of 16.7782"
warnings: []
interrupted: false
verdict: UNCHECKED
