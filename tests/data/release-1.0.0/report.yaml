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
  halo_depth: 1
  overlap: never
  cg_form: one-pass
  inner_steps: 12
decomposition:
  x_ranks: 2
  y_ranks: 1
  staging_buffer: false
steps:
- {step: 1, time: 0.25, iterations: 14, converged: true, residual: 2.1516685640556348e-17, initial_residual: 53.98388431397837, seconds: 0.0018494180001198401, inner_iterations: 108, cg_iterations: 6, lowest_eigenvalue: 1.7132194377303809, highest_eigenvalue: 19.045884950781918, seconds_after_switch: 0.0015840410001146665}
- {step: 2, time: 0.5, iterations: 9, converged: true, residual: 5.031627768264341e-16, initial_residual: 10.713102350866373, seconds: 0.0015194390000488056, inner_iterations: 108, cg_iterations: 1, lowest_eigenvalue: 1.7132194377303809, highest_eigenvalue: 19.045884950781918, seconds_after_switch: 0.0014190710001003026}
summaries:
- {step: 0, time: 0.0, volume: 77.0, mass: 140.875, energy: 125.75, u: 153.0625}
- {step: 2, time: 0.5, volume: 77.0, mass: 140.875, energy: 125.74999999999997, u: 189.43687911950866}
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
  startup: 0.049043744000073275
  solve: 0.0033688570001686458
  output: 0.015303154999628532
memory:
  field_bytes: 114400
  field_bytes_per_rank: 57200
  field_bytes_per_cell: 742.8571428571429
  resident_bytes: 46850048
profile:
  activities:
  - {name: start_step, kind: kernel, seconds: 3.557000013643119e-06, least_seconds: 2.8560000373545336e-06, most_seconds: 4.2579999899317045e-06, imbalance: 1.1970761803766803, calls: 2, bytes: 9856, gigabytes_per_second: 2.3147017433783703}
  - {name: true_residual, kind: kernel, seconds: 3.3365000717822113e-06, least_seconds: 2.6550001166469883e-06, most_seconds: 4.018000026917434e-06, imbalance: 1.204255938999934, calls: 2, bytes: 9856, gigabytes_per_second: 2.4529616560409573}
  - {name: cg_curvature, kind: kernel, seconds: 2.5138499950116966e-05, least_seconds: 2.0430999938980676e-05, most_seconds: 2.9845999961253256e-05, imbalance: 1.1872625662023397, calls: 16, bytes: 59136, gigabytes_per_second: 1.9813710405673015}
  - {name: pcg_advance, kind: kernel, seconds: 1.7433000039090985e-05, least_seconds: 1.4107000424701255e-05, most_seconds: 2.0758999653480714e-05, imbalance: 1.1907875642133687, calls: 8, bytes: 59136, gigabytes_per_second: 2.848692181084194}
  - {name: pcg_advance_u, kind: kernel, seconds: 1.4931499777048884e-05, least_seconds: 1.1581000080695958e-05, most_seconds: 1.828199947340181e-05, imbalance: 1.224391370350014, calls: 8, bytes: 78848, gigabytes_per_second: 4.312876177177157}
  - {name: ppcg_end, kind: kernel, seconds: 2.937499937161192e-05, least_seconds: 2.426399919386313e-05, most_seconds: 3.448599954936071e-05, imbalance: 1.1739914991347395, calls: 18, bytes: 110880, gigabytes_per_second: 3.2152178115439156}
  - {name: clear_double, kind: kernel, seconds: 2.0947999928466743e-05, least_seconds: 1.660299972172652e-05, most_seconds: 2.5293000135206967e-05, imbalance: 1.2074183798729012, calls: 18, bytes: 175104, gigabytes_per_second: 6.9230221430419165}
  - {name: copy_double, kind: kernel, seconds: 1.8633999843586935e-05, least_seconds: 1.4995999890743406e-05, most_seconds: 2.2271999796430464e-05, imbalance: 1.1952345166566898, calls: 18, bytes: 44352, gigabytes_per_second: 1.991379328546344}
  - {name: add_step_double, kind: kernel, seconds: 1.137000026574242e-06, least_seconds: 9.210000371240312e-07, most_seconds: 1.3530000160244526e-06, imbalance: 1.1899736010569977, calls: 1, bytes: 3696, gigabytes_per_second: 2.7317072847197976}
  - {name: pack_double, kind: kernel, seconds: 0.0006403574984688021, least_seconds: 0.00048768699662105064, most_seconds: 0.0007930280003165535, imbalance: 1.2384144828674784, calls: 477, bytes: 5861376, gigabytes_per_second: 7.391133727510645}
  - {name: unpack_double, kind: kernel, seconds: 0.0006526484997948501, least_seconds: 0.0005048400005307485, most_seconds: 0.0008004569990589516, imbalance: 1.2264748931631082, calls: 477, bytes: 5861376, gigabytes_per_second: 7.322537009346989}
  - {name: cg_lean, kind: kernel, seconds: 7.975450012054353e-05, least_seconds: 7.587100026285043e-05, most_seconds: 8.363799997823662e-05, imbalance: 1.0486931753295858, calls: 7, bytes: 34496, gigabytes_per_second: 0.4124441044618018}
  - {name: cg_lean_u, kind: kernel, seconds: 7.689499966545554e-06, least_seconds: 6.6229999902134296e-06, most_seconds: 8.755999942877679e-06, imbalance: 1.1386956214281956, calls: 2, bytes: 14784, gigabytes_per_second: 1.688442222070322}
  - {name: cheby_steps, kind: kernel, seconds: 0.0004795720003585302, least_seconds: 0.00043833600125253724, most_seconds: 0.0005208079994645232, imbalance: 1.0859850013661447, calls: 216, bytes: 1862784, gigabytes_per_second: 3.576719255301859}
  - {name: halo_exchange, kind: communication, seconds: 0.0009367079999265115, least_seconds: 0.0005535209998015489, most_seconds: 0.0013198950000514742, imbalance: 1.409078389588885, calls: 245, bytes: 87120, gigabytes_per_second: 0.06600525041507274}
  - {name: global_sum, kind: communication, seconds: 0.00014705800026604265, least_seconds: 7.304600080715318e-05, most_seconds: 0.00022106999972493213, imbalance: 1.5032844138026789, calls: 47, bytes: 0, gigabytes_per_second: 0.0}
  levels: []
checks:
  true_residual: 2.522281564828426e-15
  energy_drift: -2.2601757002309348e-16
  known_answer: null
  reference: null
notes: []
warnings: []
interrupted: false
verdict: UNCHECKED
