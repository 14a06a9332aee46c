tables:
  power: [[0, 1], [60, 1], [60, 0]]
states:
  - {outside: true, temperature: 20, transfer: 10}
  - &part {conductivity: 1, conductivity_x: 30, temperature: 20, source: "@power",
           geometry: rectangle, xmin: 0, xmax: 4, ymin: 0, ymax: 20}
  - {<<: *part, xmax: 1, ymin: 20, ymax: 30}
contacts:
  - {states: [2, 3], resistance: 0.1}
zones:
  x: [{to: 1, cells: 2}, {to: 4, cells: 3, growth: 1.1}]
probes:
  chip: {x: 0, y: 30}
periodic_x: true
tl_drop_x: 1
tl_time_order: 2
