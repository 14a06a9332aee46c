#include "io/fields/matrix_market.h"

#include <inttypes.h>
#include <string.h>

#include "comms/ranks.h"
#include "io/fields/replacement.h"
#include "src/base/text.h"

/* A row of the mesh passes to rank 0 in pieces of at most so many cells. */
enum { PIECE_CELLS = 1 << 16 };

typedef enum { COUNTING, ENTRIES, RIGHT_HAND_SIDE } Pass;

typedef struct {
  Context *context;
  LinearSystem system;
  Box *tiles; /* every rank's */
  int64_t *columns;
  double *values, *b;
  int64_t entries; /* on and below the diagonal */
} Writer;

char *matrix_market_companion(Context *context, const char *path) {
  const char *dot = strrchr(path, '.');
  const size_t stem = dot && strcmp(dot, ".mtx") == 0 ? (size_t)(dot - path) : strlen(path);
  return text_format(context, "%.*s_b.mtx", (int)stem, path);
}

static void bring_to_rank_0(const Writer *writer, Box piece, int owner) {
  const Ranks *ranks = &writer->context->ranks;
  const int cells = box_width(piece), entries = cells * writer->system.row_length;
  const struct {
    void *array;
    int count;
    MPI_Datatype type;
  } parts[] = {{writer->columns, entries, MPI_INT64_T},
               {writer->values, entries, MPI_DOUBLE},
               {writer->b, cells, MPI_DOUBLE}};
  if (ranks->rank == owner)
    writer->system.read(writer->system.self, piece, writer->columns, writer->values, writer->b);
  for (int n = 0; n < 3 && owner != 0; n++)
    if (ranks->rank == owner)
      MPI_Ssend(parts[n].array, parts[n].count, parts[n].type, 0, n, ranks->comm);
    else
      MPI_Recv(parts[n].array, parts[n].count, parts[n].type, owner, n, ranks->comm,
               MPI_STATUS_IGNORE);
}

static void take_piece(Writer *writer, Box piece, Pass pass, FILE *stream) {
  const int length = writer->system.row_length;
  int64_t row =
      index_in(frame_of(shape_cells(writer->system.shape)), piece.lo[X], piece.lo[Y], piece.lo[Z]);
  for (int cell = 0; cell < box_width(piece); cell++, row++) {
    if (pass == RIGHT_HAND_SIDE)
      fprintf(stream, "%.17g\n", writer->b[cell]);
    for (int n = cell * length; pass != RIGHT_HAND_SIDE && n < (cell + 1) * length; n++) {
      if (writer->columns[n] < 0 || writer->columns[n] > row)
        continue;
      if (pass == COUNTING)
        writer->entries += 1;
      else
        fprintf(stream, "%" PRId64 " %" PRId64 " %.17g\n", row + 1, writer->columns[n] + 1,
                writer->values[n]);
    }
  }
}

/* Ranks whose tiles lie side by side are in order of x, so this visits the cells in their order. */
static void go_through_mesh(Writer *writer, Pass pass, FILE *stream) {
  const Ranks *ranks = &writer->context->ranks;
  const Box mesh = shape_cells(writer->system.shape);
  for (int k = 0; k < mesh.hi[Z]; k++)
    for (int j = 0; j < mesh.hi[Y]; j++)
      for (int owner = ranks->rank; owner < (ranks->rank == 0 ? ranks->size : ranks->rank + 1);
           owner++) {
        const Box line =
            box_overlap(writer->tiles[owner], (Box){{0, j, k}, {mesh.hi[X], j + 1, k + 1}});
        for (Box piece = line; !box_is_empty(line) && piece.lo[X] < line.hi[X];
             piece.lo[X] = piece.hi[X]) {
          piece.hi[X] = min_int(line.hi[X], piece.lo[X] + PIECE_CELLS);
          bring_to_rank_0(writer, piece, owner);
          if (ranks->rank == 0)
            take_piece(writer, piece, pass, stream);
        }
      }
}

static void print_matrix(FILE *stream, const void *content) {
  Writer writer = *(const Writer *)content;
  const int64_t rows = box_cells(shape_cells(writer.system.shape));
  fprintf(stream,
          "%%%%MatrixMarket matrix coordinate real symmetric\n"
          "%% TeaLeaf's A on %s cells, numbered along x first\n"
          "%" PRId64 " %" PRId64 " %" PRId64 "\n",
          shape_in_words(writer.system.shape).text, rows, rows, writer.entries);
  go_through_mesh(&writer, ENTRIES, stream);
}

static void print_right_hand_side(FILE *stream, const void *content) {
  Writer writer = *(const Writer *)content;
  fprintf(stream, "%%%%MatrixMarket matrix array real general\n%" PRId64 " 1\n",
          box_cells(shape_cells(writer.system.shape)));
  go_through_mesh(&writer, RIGHT_HAND_SIDE, stream);
}

void matrix_market_write(Context *context, const char *path, LinearSystem system) {
  const size_t entries = (size_t)PIECE_CELLS * system.row_length;
  Writer writer = {.context = context,
                   .system = system,
                   .tiles = allocate(context, context->ranks.size, sizeof(Box)),
                   .columns = allocate(context, entries, sizeof(int64_t)),
                   .values = allocate(context, entries, sizeof(double)),
                   .b = allocate(context, PIECE_CELLS, sizeof(double))};
  MPI_Allgather(&system.tile, sizeof(Box), MPI_BYTE, writer.tiles, sizeof(Box), MPI_BYTE,
                context->ranks.comm);
  go_through_mesh(&writer, COUNTING, NULL);
  if (context->ranks.rank == 0) {
    replace_text_file(context, path, print_matrix, &writer);
    replace_text_file(context, matrix_market_companion(context, path), print_right_hand_side,
                      &writer);
  } else {
    go_through_mesh(&writer, ENTRIES, NULL);
    go_through_mesh(&writer, RIGHT_HAND_SIDE, NULL);
  }
  release(writer.tiles);
  release(writer.columns);
  release(writer.values);
  release(writer.b);
}
