problem:
  x_cells: 12
  xmax: &side 10
  ymax: *side
  tl_use_ppcg: true
  end_time: none
  end_step: 3
  states:
  - &first {density: 100, energy: 0.0001}
  - &shape {<<: *first, geometry: rectangle, xmin: 0, xmax: 6, ymin: 1, ymax: 6}
  - <<: [*shape, *first]
    state: 7
    energy: 25
