#include "physics/heat.h"

#define STAGE_OF(heat, start)                                                                      \
  BODY_OF(&(heat)->body), .previous = (start), .first_stage = (heat)->first_stage,                 \
                          .carry = (heat)->stage.carry

void conduction_right_hand_side(const Conduction *heat, const double *start, Box box, double *b) {
  const Grid *grid = &heat->a->grid;
  launch_over(grid->context,
              operator_is_stored(heat->a)
                  ? LAUNCH(grid, start_stage, 0, STAGE_OF(heat, start), .b = b)
                  : LAUNCH(grid, copy, DOUBLES, .from = start, .to = b, .factor = 1),
              box);
  surfaces_add_inflow(&heat->surfaces, NULL, box, b);
}

void conduction_residual(const Conduction *heat, double *r) {
  const Operator *a = heat->a;
  const Grid *grid = &a->grid;
  transfer_now(a->halo, (FieldPair){DOUBLES, heat->u, NULL});
  device_launch(grid->context, LAUNCH(grid, unbalanced_heat, a->variant, OPERATOR_OF(a),
                                      STAGE_OF(heat, heat->previous), .u = heat->u, .r = r));
  surfaces_add_inflow(&heat->surfaces, heat->u, grid->tile, r);
}
