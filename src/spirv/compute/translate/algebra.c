/* Linear algebra and geometry, in the order of operations that the specifications write. */
#include "spirv/compute/translate/translator.h"

/* The element of row r and column c is `items[c * rows + r]`. A vector is one column. */
typedef struct matrix {
    const scalar_id *items;
    uint32_t rows;
    uint32_t columns;
} matrix;

static matrix argument(translator *t, uint32_t index)
{
    value found = operand(t, index);
    uint32_t columns = found.type->form == FORM_MATRIX ? found.type->length : 1;
    return (matrix){widened_floats(t, found), found.type->scalar_count / columns, columns};
}

static scalar_id *items_new(translator *t, matrix *m)
{
    scalar_id *items = arena_array(t->memory, scalar_id, m->rows * m->columns);
    m->items = items;
    return items;
}

static matrix transposed(translator *t, matrix m)
{
    matrix result = {NULL, m.columns, m.rows};
    scalar_id *items = items_new(t, &result);
    for (uint32_t i = 0; i < m.rows * m.columns; i++)
        items[i] = m.items[i % m.columns * m.rows + i / m.columns];
    return result;
}

static matrix product(translator *t, matrix left, matrix right)
{
    matrix result = {NULL, left.rows, right.columns};
    scalar_id *items = items_new(t, &result);
    spend(t, result.rows * result.columns * left.columns);
    for (uint32_t i = 0; i < result.rows * result.columns; i++) {
        for (uint32_t k = 0; k < left.columns; k++) {
            scalar_id term = op2(t, WEFT_OP_FMUL, left.items[k * left.rows + i % left.rows],
                                 right.items[i / left.rows * right.rows + k]);
            items[i] = k ? op2(t, WEFT_OP_FADD, items[i], term) : term;
        }
    }
    return result;
}

static scalar_id dot(translator *t, matrix left, matrix right)
{
    return product(t, transposed(t, left), right).items[0];
}

static matrix combined(translator *t, weft_op op, matrix left, matrix right)
{
    matrix result = left;
    scalar_id *items = items_new(t, &result);
    for (uint32_t i = 0; i < left.rows * left.columns; i++)
        items[i] = op2(t, op, left.items[i], right.items[i]);
    return result;
}

static matrix scaled(translator *t, matrix m, scalar_id factor)
{
    matrix result = m;
    scalar_id *items = items_new(t, &result);
    for (uint32_t i = 0; i < m.rows * m.columns; i++)
        items[i] = op2(t, WEFT_OP_FMUL, m.items[i], factor);
    return result;
}

static scalar_id reciprocal(translator *t, scalar_id x)
{
    return op2(t, WEFT_OP_FDIV, float_like(t, x, 1), x);
}

/* ---- Core instructions ---- */

static void multiply(translator *t)
{
    matrix left = argument(t, 0);
    matrix right = argument(t, 1);
    if (t->opcode == SpvOpVectorTimesMatrix || t->opcode == SpvOpDot)
        define_narrowed(t, product(t, transposed(t, right), left).items);
    else
        define_narrowed(
            t,
            product(t, left, t->opcode == SpvOpOuterProduct ? transposed(t, right) : right).items);
}

static void scale(translator *t)
{
    matrix m = argument(t, 0);
    define_narrowed(t, scaled(t, m, argument(t, 1).items[0]).items);
}

static void transpose(translator *t)
{
    define_narrowed(t, transposed(t, argument(t, 0)).items);
}

bool translate_algebra(translator *t)
{
    static const handler handlers[] = {
        {SpvOpDot, multiply},
        {SpvOpVectorTimesMatrix, multiply},
        {SpvOpMatrixTimesVector, multiply},
        {SpvOpMatrixTimesMatrix, multiply},
        {SpvOpOuterProduct, multiply},
        {SpvOpMatrixTimesScalar, scale},
        {SpvOpTranspose, transpose},
    };
    return translate_by(t, handlers, COUNT_OF(handlers));
}

/* ---- GLSL.std.450 ---- */

/* The determinant of the rows and columns in two sets, by expansion along the first column. */
static scalar_id minor(translator *t, matrix m, uint32_t rows, uint32_t columns)
{
    const scalar_id *column = m.items + lowest_bit(columns) * m.rows;
    if (is_power_of_two(columns))
        return column[lowest_bit(rows)];
    scalar_id sum = {0};
    uint32_t count = 0;
    for_each_bit (row, rows) {
        scalar_id rest = minor(t, m, rows & ~(1U << row), columns & (columns - 1));
        scalar_id term = op2(t, WEFT_OP_FMUL, column[row], rest);
        sum = count ? op2(t, count % 2 ? WEFT_OP_FSUB : WEFT_OP_FADD, sum, term) : term;
        count++;
    }
    spend(t, count);
    return sum;
}

static matrix square_argument(translator *t, uint32_t *all)
{
    matrix m = argument(t, 0);
    *all = (1U << m.rows) - 1;
    return m;
}

static void determinant(translator *t)
{
    uint32_t all;
    matrix m = square_argument(t, &all);
    define_narrowed(t, (scalar_id[]){minor(t, m, all, all)});
}

static void inverse(translator *t)
{
    uint32_t all;
    matrix m = square_argument(t, &all);
    matrix adjugate = m;
    scalar_id *items = items_new(t, &adjugate);
    for (uint32_t i = 0; i < m.rows * m.rows; i++) {
        uint32_t row = i % m.rows;
        uint32_t column = i / m.rows;
        items[i] = minor(t, m, all & ~(1U << column), all & ~(1U << row));
        if ((row + column) % 2)
            items[i] = op1(t, WEFT_OP_FNEG, items[i]);
    }
    define_narrowed(t, scaled(t, adjugate, reciprocal(t, minor(t, m, all, all))).items);
}

static scalar_id length_of(translator *t, matrix vector)
{
    return vector.rows == 1 ? op1(t, WEFT_OP_FABS, vector.items[0])
                            : op1(t, WEFT_OP_SQRT, dot(t, vector, vector));
}

static void length(translator *t)
{
    matrix vector = argument(t, 0);
    if (t->opcode == GLSLstd450Distance)
        vector = combined(t, WEFT_OP_FSUB, vector, argument(t, 1));
    define_narrowed(t, (scalar_id[]){length_of(t, vector)});
}

static void normalize(translator *t)
{
    matrix vector = argument(t, 0);
    define_narrowed(t, scaled(t, vector, reciprocal(t, length_of(t, vector))).items);
}

static void cross(translator *t)
{
    const data_type *type = result_type(t);
    const scalar_id *x = widened_floats(t, operand(t, 0));
    const scalar_id *y = widened_floats(t, operand(t, 1));
    scalar_id *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < 3; i++) {
        scalar_id plus = op2(t, WEFT_OP_FMUL, x[(i + 1) % 3], y[(i + 2) % 3]);
        scalar_id minus = op2(t, WEFT_OP_FMUL, y[(i + 1) % 3], x[(i + 2) % 3]);
        scalars[i] = op2(t, WEFT_OP_FSUB, plus, minus);
    }
    define_narrowed(t, scalars);
}

static void face_forward(translator *t)
{
    scalar_id cosine = dot(t, argument(t, 2), argument(t, 1));
    scalar_id sign = choose(t, with_float(t, WEFT_OP_FLT, cosine, 0), float_like(t, cosine, 1),
                            float_like(t, cosine, -1));
    define_narrowed(t, scaled(t, argument(t, 0), sign).items);
}

static void reflect(translator *t)
{
    matrix incident = argument(t, 0);
    matrix normal = argument(t, 1);
    scalar_id twice = with_float(t, WEFT_OP_FMUL, dot(t, normal, incident), 2);
    define_narrowed(t, combined(t, WEFT_OP_FSUB, incident, scaled(t, normal, twice)).items);
}

static scalar_id one_less_product(translator *t, scalar_id x, scalar_id y)
{
    return op2(t, WEFT_OP_FSUB, float_like(t, x, 1), op2(t, WEFT_OP_FMUL, x, y));
}

static void refract(translator *t)
{
    matrix incident = argument(t, 0);
    matrix normal = argument(t, 1);
    scalar_id eta = resized_float(t, argument(t, 2).items[0], type_of(t, normal.items[0]));
    scalar_id cosine = dot(t, normal, incident);
    scalar_id k =
        one_less_product(t, op2(t, WEFT_OP_FMUL, eta, eta), one_less_product(t, cosine, cosine));
    scalar_id bend =
        op2(t, WEFT_OP_FADD, op2(t, WEFT_OP_FMUL, eta, cosine), op1(t, WEFT_OP_SQRT, k));
    matrix ray = combined(t, WEFT_OP_FSUB, scaled(t, incident, eta), scaled(t, normal, bend));

    matrix result = ray;
    scalar_id *items = items_new(t, &result);
    for (uint32_t i = 0; i < ray.rows * ray.columns; i++)
        items[i] = choose(t, with_float(t, WEFT_OP_FLT, k, 0), float_like(t, k, 0), ray.items[i]);
    define_narrowed(t, result.items);
}

bool translate_geometry(translator *t)
{
    static const handler handlers[] = {
        {GLSLstd450Determinant, determinant},
        {GLSLstd450MatrixInverse, inverse},
        {GLSLstd450Length, length},
        {GLSLstd450Distance, length},
        {GLSLstd450Normalize, normalize},
        {GLSLstd450Cross, cross},
        {GLSLstd450FaceForward, face_forward},
        {GLSLstd450Reflect, reflect},
        {GLSLstd450Refract, refract},
    };
    return translate_by(t, handlers, COUNT_OF(handlers));
}
