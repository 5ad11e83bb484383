// It reads along rows and writes along columns, so neither a flat group nor a tall one suits both.
kernel void transpose(global const float* in, global float* out, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}
