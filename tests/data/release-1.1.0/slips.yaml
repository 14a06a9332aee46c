format_version: 1
program:
  version: "1.1.0"
  commit: "f49918825a84"
  compiler: "gcc (Debian 12.2.0-14+deb12u1) 12.2.0"
  flags: "-O3 -march=native"
  mpi: "Open MPI v4.1.4"
command:
- "tealeaf"
- "slips.in"
- "-o"
- "slips.out"
- "--report"
- "slips.yaml"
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
deck: "slips.in"
problem:
  dialect: reference
  x_cells: 10
  y_cells: 1
  xmin: 0.0
  xmax: 0.001
  ymin: 0.0
  ymax: 1.0
  periodic_x: false
  periodic_y: false
  medium_seed: 1
  tl_steady: true
  initial_timestep: 0.1
  end_time: 10.0
  end_step: none
  tl_coefficient: density
  tl_solver: multigrid
  tl_preconditioner_type: none
  tl_stop: relative
  tl_eps: 1.0e-10
  tl_max_iters: 1000
  tl_fixed_iterations: 0
  tl_cg_form: auto
  tl_ch_cg_presteps: 25
  tl_ch_cg_epslim: 1.0
  tl_ch_cg_errswitch: false
  tl_ppcg_inner_steps: 4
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
  profiler_on: false
  verbose_on: false
  reflective_boundary: false
  boundaries:
    xmin: {temperature: 1.0}
    xmax: {temperature: 0.0}
  states:
  - {state: 1, conductivity: 400.0}
  - {state: 2, conductivity: 4.0, geometry: rectangle, xmin: 0.00049, xmax: 0.00051, ymin: 0.0, ymax: 1.0}
solver:
  name: multigrid
  preconditioner: none
  stopping_rule: relative
  stopping_formula: "norm(r) < eps * norm(r0)"
  eps: 1.0e-10
  halo_depth: 8
  overlap: never
  reproducible: false
  face_mean: harmonic
  multigrid_precision: single
  multigrid_levels: aggregates
decomposition:
  x_ranks: 1
  y_ranks: 1
  z_ranks: 1
  staging_buffer: false
  transport: mpi
  loopback: false
steps:
- {step: 1, time: 0.1, iterations: 5, converged: true, residual: 2.772344500894055e-12, initial_residual: 80000000000.0, seconds: 0.0011013630000888952}
summaries:
- {step: 0, time: 0.0, volume: 0.001, mass: 0.001, energy: 0.0, u: 0.0}
- {step: 1, time: 0.1, volume: 0.001, mass: 0.001, energy: 0.0005000000000057257, u: 0.0005000000000057257}
heat_flow:
  xmin: 19230.769202692067
  xmax: -19230.7692318922
heat_made: 0.0
work:
  steps: 1
  unconverged_steps: 0
  iterations: 5
  inner_iterations: 0
  operator_applications: 31
  halo_exchanges: 116
  global_sums: 12
  messages: 0
  message_bytes: 0
seconds:
  startup: 0.03624563599987596
  solve: 0.0011013630000888952
  output: 0.00011822999977084692
joules:
  solve: null
  gpu: null
  cpu: null
memory:
  field_bytes: 110504
  field_bytes_per_rank: 110504
  field_bytes_per_cell: 11050.4
  resident_bytes: 19058688
checks:
  true_residual: 2.7724237287511927e-12
  error_bound: 2.5848175303590667e-08
  energy_drift: -7.592035113566476e-10
  known_answer: null
  reference: null
notes: []
warnings: []
interrupted: false
verdict: UNCHECKED
