/* Draws what a 360 camera would record of a made-up scene: two fisheye circles, as a PPM on standard output.
 * The demo, the README's picture and the tests of the manual stitch it.
 *
 *   scene [DIAMETER] >camera.ppm
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* A point with x right, y down and z forward; or a colour in linear light. */
typedef struct triple {
    double x, y, z;
} triple;

enum { BALLS = 9 };
static const double LENS_FOV = 195 * M_PI / 180, GROUND = 1.5;
static const triple SUN = {-0.48, -0.8, -0.36}, HAZE = {0.72, 0.8, 0.9}, WHITE = {1, 1, 1};

static struct ball {
    triple center, color;
    double radius;
} balls[BALLS];

static triple scaled(triple a, double factor)
{
    return (triple){a.x * factor, a.y * factor, a.z * factor};
}

static triple moved(triple from, triple direction, double distance)
{
    return (triple){from.x + direction.x * distance, from.y + direction.y * distance,
                    from.z + direction.z * distance};
}

static triple mixed(triple a, triple b, double share)
{
    return moved(scaled(a, 1 - share), b, share);
}

static double dot(triple a, triple b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The same number in 0..1 for all points of a unit square. */
static double shade_of_square(double u, double v)
{
    uint32_t bits = (uint32_t)lround(floor(u)) * 374761393U + (uint32_t)lround(floor(v)) * 668265263U;
    bits = (bits ^ bits >> 13) * 1274126177U;
    return (bits >> 16) / 65535.0;
}

static double smooth_noise(double u, double v)
{
    const double s = (1 - cos(M_PI * (u - floor(u)))) / 2, t = (1 - cos(M_PI * (v - floor(v)))) / 2;
    return (1 - t) * ((1 - s) * shade_of_square(u, v) + s * shade_of_square(u + 1, v)) +
           t * ((1 - s) * shade_of_square(u, v + 1) + s * shade_of_square(u + 1, v + 1));
}

/* Finds the first ball on a ray within `distance`, and shortens that to reach it. */
static const struct ball *first_ball(triple from, triple ray, double *distance)
{
    const struct ball *first = NULL;
    for (const struct ball *ball = balls; ball < balls + BALLS; ball++) {
        const triple to = moved(ball->center, from, -1);
        const double along = dot(to, ray), depth = ball->radius * ball->radius - dot(to, to) + along * along;
        if (along > 0 && depth > 0 && along - sqrt(depth) < *distance) {
            *distance = along - sqrt(depth);
            first = ball;
        }
    }
    return first;
}

static triple sky(triple ray)
{
    const double u = 2 * ray.x / (0.2 - ray.y), v = 2 * ray.z / (0.2 - ray.y);
    const double cloud = smooth_noise(u, v) + smooth_noise(3 * u, 3 * v) / 2 + smooth_noise(9 * u, 9 * v) / 4;
    const triple blue = mixed((triple){0.06, 0.22, 0.7}, WHITE, fmin(1, fmax(0, 1.6 * cloud - 1.4)));
    return mixed(blue, HAZE, exp(5 * ray.y));
}

static triple ground(triple at)
{
    double distance = INFINITY;
    const double u = floor(at.x + 0.5), v = floor(at.z + 0.5);
    const triple tile = lround(u + v) % 2 ? scaled(HAZE, 0.15) : (triple){0.75, 0.68, 0.55};
    const double light = (0.6 + 0.4 * shade_of_square(u, v)) * (first_ball(at, SUN, &distance) ? 0.3 : 1);
    return mixed(HAZE, scaled(tile, light), exp(-dot(at, at) / 600));
}

static triple backdrop(triple from, triple ray)
{
    return ray.y > 1e-3 ? ground(moved(from, ray, (GROUND - from.y) / ray.y)) : sky(ray);
}

static triple seen(triple ray)
{
    const triple eye = {0, 0, 0};
    double distance = INFINITY;
    const struct ball *ball = first_ball(eye, ray, &distance);
    if (!ball)
        return backdrop(eye, ray);
    const triple at = scaled(ray, distance), normal = scaled(moved(at, ball->center, -1), 1 / ball->radius);
    const triple mirrored = moved(ray, normal, -2 * dot(ray, normal));
    const triple lit = scaled(ball->color, 0.3 + 0.7 * fmax(0, dot(normal, SUN)));
    return mixed(mixed(lit, backdrop(at, mirrored), 0.1), WHITE, pow(fmax(0, dot(mirrored, SUN)), 60));
}

/* `x` and `y` are in diameters. The back lens is on the left, and exposes less. */
static triple recorded(double x, double y)
{
    const double facing = x < 1 ? -1 : 1, u = x - floor(x) - 0.5, v = y - 0.5, radius = hypot(u, v);
    if (radius > 0.5)
        return (triple){0, 0, 0};
    const double angle = radius * LENS_FOV, outwards = sin(angle) / radius;
    return scaled(seen((triple){facing * u * outwards, v * outwards, facing * cos(angle)}),
                  x < 1 ? 0.7 : 0.95);
}

static void place_balls(void)
{
    for (int i = 0; i < BALLS; i++) {
        const double yaw = 2 * M_PI * i / BALLS, radius = 0.8 + 0.45 * (i % 3), range = 3.2 + 1.7 * (i % 3);
        const triple hue = {1 + cos(yaw), 1 + cos(yaw - 2.1), 1 + cos(yaw + 2.1)};
        balls[i] = (struct ball){.center = {range * sin(yaw), GROUND - radius, range * cos(yaw)},
                                 .color = {pow(hue.x / 2, 3), pow(hue.y / 2, 3), pow(hue.z / 2, 3)},
                                 .radius = radius};
    }
}

static void write_pixel(int x, int y, double diameter)
{
    triple sum = {0, 0, 0};
    for (int row = 1; row <= 3; row += 2)
        for (int column = 1; column <= 3; column += 2)
            sum = moved(sum, recorded((x + column / 4.0) / diameter, (y + row / 4.0) / diameter), 0.25);
    const double light[] = {sum.x, sum.y, sum.z};
    for (int i = 0; i < 3; i++)
        putchar((int)lround(255 * pow(light[i], 1 / 2.2)));
}

int main(int argc, char **argv)
{
    const long diameter = argc > 1 ? strtol(argv[1], NULL, 10) : 1024;
    if (argc > 2 || diameter < 1 || diameter > 8192) {
        (void)fputs("Usage: scene [DIAMETER, from 1 to 8192] >camera.ppm\n", stderr);
        return 2;
    }
    place_balls();
    printf("P6 %ld %ld 255\n", 2 * diameter, diameter);
    for (int y = 0; y < diameter; y++)
        for (int x = 0; x < 2 * diameter; x++)
            write_pixel(x, y, (double)diameter);
    return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
