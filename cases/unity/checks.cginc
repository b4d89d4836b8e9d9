// A program that runs `checks()`. It paints green, or else the line of the first failed CHECK as its red.
float _One;
static int failed_line;

#define CHECK(condition) if (!all(condition) && failed_line == 0) failed_line = __LINE__;
#define NEAR(a, b) (abs((a) - (b)) < 1e-3)

void checks();
float4 place(float4 position : POSITION) : SV_POSITION { return UnityObjectToClipPos(position); }

fixed4 paint(float4 pixel : SV_POSITION) : SV_Target {
    // Still 1, but no longer known when compiling.
    _One = min(pixel.x + 1, 1);
    checks();
    return fixed4(failed_line / 255.0, failed_line == 0, 0, 1);
}
