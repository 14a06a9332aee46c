z_cells: 3
periodic_z: true
boundaries:
  <<: {xmin: insulated, ymin: flux=2}
  xmin: &hot {temperature: 100}
  xmax: {<<: *hot, transfer: 5}
states:
  - {conductivity: 2, temperature: 20}
  - {density: 1, energy: 2, geometry: point, xmin: 50, ymin: 50, zmin: 50}
