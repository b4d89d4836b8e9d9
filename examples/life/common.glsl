// Conway's Life as Shadertoy tabs: shadeloom render examples/life --time 2

// A cell of the board, which joins up at its edges.
float cell(sampler2D board, ivec2 place) {
    ivec2 size = textureSize(board, 0);
    return texelFetch(board, (place + size) % size, 0).r;
}
