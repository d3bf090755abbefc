/* The coarse step, which trusts the rig only to say which cameras are neighbours. Corners are described by
 * small patches turned to their own slope (Brown, Szeliski and Winder, 2005) and paired by likeness. Every
 * two pairs then propose a rotation, at each of a range of fields of view, and the proposal that most pairs
 * follow wins. */
#include "lib/calibrate_steps.h"

#include "kernels/cpu/pool.h"
#include "kernels/failure.h"
#include "lib/angles.h"
#include <stdlib.h>

enum { LOOK_SIDE = 8, LOOK_AREA = LOOK_SIDE * LOOK_SIDE, MOST_PAIRINGS = 200, PROPOSERS = 60, ZOOMS = 25 };
static const double reach_degrees = 55; /* How far from the rig's place a detail or a pose may be. */

typedef struct feature {
    mask_point at;
    vec3 ray;
    float look[LOOK_AREA];
} feature;

typedef struct feature_list {
    feature *items;
    int count;
} feature_list;

typedef struct pairing {
    mask_point at[2];
    float doubt; /* The unlikeness, as a share of the runner-up's. */
} pairing;

/* What is known of two cameras. The pairings are in order of doubt. */
typedef struct pair_search {
    int camera[2];
    pairing pairings[MOST_PAIRINGS];
    int count;
} pair_search;

typedef struct search {
    const survey *site;
    const corner_list *corners;
    feature_list features[SST_MAX_RIG_CAMERAS]; /* Of one moment. */
    int moment;
    pair_search *pairs;
} search;

static bool describe(const survey *site, int camera, int moment, feature *described)
{
    if (!world_ray(&site->plan[camera], described->at, &described->ray))
        return false;
    tangent plane = tangent_at(described->ray);
    float *look = described->look;
    if (!sample_patch(site, camera, moment, &plane, site->grain, LOOK_SIDE, look))
        return false;
    double slope_x = 1e-9;
    double slope_y = 0;
    for (int row = 0; row < LOOK_SIDE; row++) {
        for (int column = 0; column < LOOK_SIDE; column++) {
            const double x = column - (LOOK_SIDE - 1) / 2.0;
            const double y = row - (LOOK_SIDE - 1) / 2.0;
            const double weighted = look[row * LOOK_SIDE + column] * real_max(18 - x * x - y * y, 0);
            slope_x += x * weighted;
            slope_y += y * weighted;
        }
    }
    plane.across = vec3_unit(vec3_add(vec3_scale(plane.across, slope_x), vec3_scale(plane.down, slope_y)));
    plane.down = vec3_cross(plane.middle, plane.across);
    return sample_patch(site, camera, moment, &plane, site->grain, LOOK_SIDE, look) &&
           normalise_patch(look, LOOK_SIDE) > 1;
}

static void describe_corners(void *context, int camera, int worker)
{
    (void)worker;
    search *job = context;
    const corner_list *corners = &job->corners[job->moment * job->site->cameras + camera];
    feature_list *list = &job->features[camera];
    list->count = 0;
    for (int i = 0; i < corners->count; i++) {
        list->items[list->count].at = corners->at[i];
        list->count += describe(job->site, camera, job->moment, &list->items[list->count]);
    }
}

static bool is_near(mask_point a, mask_point b, double distance)
{
    return fabs(a.x - b.x) < distance && fabs(a.y - b.y) < distance;
}

/* A place votes once, however many moments show the same thing there. */
static void add_pairing(pair_search *pair, const pairing *added, double apart)
{
    int place = min_int(pair->count, MOST_PAIRINGS - 1);
    for (int i = 0; i < pair->count; i++)
        if (is_near(pair->pairings[i].at[0], added->at[0], apart) ||
            is_near(pair->pairings[i].at[1], added->at[1], apart))
            place = min_int(place, i);
    if (place < pair->count && pair->pairings[place].doubt <= added->doubt)
        return;
    pair->count += place == pair->count;
    for (; place > 0 && pair->pairings[place - 1].doubt > added->doubt; place--)
        pair->pairings[place] = pair->pairings[place - 1];
    pair->pairings[place] = *added;
}

static void pair_features(void *context, int index, int worker)
{
    (void)worker;
    const search *job = context;
    pair_search *pair = &job->pairs[index];
    const feature_list *own = &job->features[pair->camera[0]];
    const feature_list *other = &job->features[pair->camera[1]];
    const double least_cosine = cos(to_radians(reach_degrees));
    const double apart = 2 * job->site->grain * job->site->plan[pair->camera[0]].lens.camera.focal_x;
    for (const feature *a = own->items; a < own->items + own->count; a++) {
        const feature *best = NULL;
        float likeness[2] = {0, 0};
        for (const feature *b = other->items; b < other->items + other->count; b++) {
            if (vec3_dot(a->ray, b->ray) < least_cosine)
                continue;
            const float alike = correlation(a->look, b->look, LOOK_AREA);
            best = alike > likeness[0] ? b : best;
            likeness[1] = max_float(likeness[1], min_float(alike, likeness[0]));
            likeness[0] = max_float(likeness[0], alike);
        }
        const float doubt = (1.01F - likeness[0]) / (1.01F - likeness[1]);
        if (best && likeness[0] > 0.6F && doubt < 0.85F)
            add_pairing(pair, &(pairing){{a->at, best->at}, doubt}, apart);
    }
}

/* Axes that two directions fix, as rows. */
static mat3 axes_of(vec3 a, vec3 b)
{
    const vec3 middle = vec3_unit(vec3_add(a, b));
    const vec3 normal = vec3_unit(vec3_cross(a, b));
    return (mat3){middle, normal, vec3_cross(middle, normal)};
}

/* The pairings' directions at one guess of the field of view. */
typedef struct guess {
    vec3 ray[2][MOST_PAIRINGS];
    int count;
    double tolerance;
} guess;

typedef struct proposal {
    double score;
    bool follows[MOST_PAIRINGS];
} proposal;

static void make_guess(guess *made, const survey *site, const pair_search *pair, int zoom)
{
    made->count = pair->count;
    made->tolerance = 4 * site->grain;
    for (int side = 0; side < 2; side++) {
        sst_rig_camera camera = site->rig->cameras[pair->camera[side]];
        const lens_info *info = describe_lens(camera.lens);
        const double factor = exp((info->circular ? 0.2 : 0.55) * zoom / ZOOMS);
        camera.fov = fmin(camera.fov * factor, info->max_fov);
        rig_camera_plan plan;
        plan_rig_optics(&plan, &camera);
        made->tolerance *= sqrt(factor); /* Or the narrowest guess, which shrinks every miss, would win. */
        for (int i = 0; i < pair->count; i++)
            if (!world_ray(&plan, pair->pairings[i].at[side], &made->ray[side][i]))
                made->ray[side][i] = vec3_of(NAN, NAN, NAN);
    }
}

static void try_proposal(proposal *best, const guess *rays, int i, int j)
{
    const double span = vec3_distance(rays->ray[0][i], rays->ray[0][j]);
    const double other_span = vec3_distance(rays->ray[1][i], rays->ray[1][j]);
    if (!(span > 3 * rays->tolerance && fabs(span - other_span) < rays->tolerance / 2))
        return;
    const mat3 from = axes_of(rays->ray[0][i], rays->ray[0][j]);
    const mat3 to = axes_of(rays->ray[1][i], rays->ray[1][j]);
    const mat3 turn = rotation_between(&from, &to);
    if (!(turn.x.x + turn.y.y + turn.z.z > 1 + 2 * cos(to_radians(reach_degrees))))
        return;
    proposal tried = {0};
    for (int k = 0; k < rays->count; k++) {
        const double miss2 = 2 - 2 * vec3_dot(mat3_apply(&turn, rays->ray[0][k]), rays->ray[1][k]);
        const double closeness = 1 - miss2 / (rays->tolerance * rays->tolerance);
        tried.follows[k] = closeness > 0;
        tried.score += closeness > 0 ? closeness : 0;
    }
    if (tried.score > best->score)
        *best = tried;
}

/* Keeps the pairings that follow the best proposal, if they are more than chance would give. */
static void keep_followers(void *context, int index, int worker)
{
    (void)worker;
    const search *job = context;
    pair_search *pair = &job->pairs[index];
    proposal best = {0};
    for (int zoom = -ZOOMS; zoom <= ZOOMS; zoom++) {
        guess rays;
        make_guess(&rays, job->site, pair, zoom);
        for (int i = 0; i < min_int(pair->count, PROPOSERS); i++)
            for (int j = 0; j < i; j++)
                try_proposal(&best, &rays, i, j);
    }
    const int count = best.score >= 5 + pair->count / 50.0 ? pair->count : 0;
    pair->count = 0;
    for (int i = 0; i < count; i++)
        if (best.follows[i])
            pair->pairings[pair->count++] = pair->pairings[i];
}

/* The angle from a camera's axis to the middle of the farthest side of its crop. */
static double half_width(const rig_camera_plan *plan)
{
    const camera_model *model = &plan->lens.camera;
    const double half = max_int(plan->pixels.width, plan->pixels.height) / 2.0 / model->focal_x;
    return model->mapping == MAPPING_FLAT ? atan(half) : half;
}

static double axis_angle(const survey *site, int a, int b)
{
    if (site->plan[a].disabled || site->plan[b].disabled)
        return INFINITY;
    return acos(fmax(fmin(rotation_between(&site->plan[a].to_world, &site->plan[b].to_world).z.z, 1), -1));
}

/* In a dense rig, a camera's nearest few tie it down as well as all would, and far sooner. */
static bool is_among_nearest(const survey *site, int a, int b)
{
    enum { NEIGHBOURS = 4 };
    int nearer = 0;
    for (int i = 0; i < site->cameras; i++)
        nearer += i != a && axis_angle(site, a, i) < axis_angle(site, a, b) - 1e-6;
    return nearer < NEIGHBOURS;
}

static bool may_overlap(const survey *site, int a, int b)
{
    return axis_angle(site, a, b) < 1.25 * (half_width(&site->plan[a]) + half_width(&site->plan[b])) &&
           (is_among_nearest(site, a, b) || is_among_nearest(site, b, a));
}

static sst_status run_search(search *job, match_list *matches)
{
    const survey *site = job->site;
    int pairs = 0;
    for (int a = 0; a < site->cameras; a++)
        for (int b = a + 1; b < site->cameras; b++)
            if (may_overlap(site, a, b))
                job->pairs[pairs++] = (pair_search){.camera = {a, b}};
    for (job->moment = 0; job->moment < site->moments; job->moment++) {
        pool_run(site->pool, describe_corners, job, site->cameras);
        pool_run(site->pool, pair_features, job, pairs);
    }
    pool_run(site->pool, keep_followers, job, pairs);

    enum { MOST_KEPT = 40 }; /* Of a pair: the fit that follows is only a start. */
    free(matches->items);
    *matches = (match_list){calloc((size_t)pairs * MOST_KEPT + 1, sizeof(match)), 0};
    if (!matches->items)
        return FAIL(SST_ERR_MEMORY, "cannot allocate the footage's matches");
    for (const pair_search *pair = job->pairs; pair < job->pairs + pairs; pair++)
        for (const pairing *kept = pair->pairings; kept < pair->pairings + min_int(pair->count, MOST_KEPT);
             kept++)
            matches->items[matches->count++] =
                (match){{pair->camera[0], pair->camera[1]}, {kept->at[0], kept->at[1]}};
    return SST_OK;
}

sst_status search_matches(const survey *site, const corner_list *corners, match_list *matches)
{
    search job = {site, corners,
                  .pairs =
                      calloc((size_t)site->cameras * (size_t)site->cameras / 2 + 1, sizeof(pair_search))};
    bool made = job.pairs;
    for (int camera = 0; camera < site->cameras; camera++) {
        int most = 1;
        for (int moment = 0; moment < site->moments; moment++)
            most = max_int(most, corners[moment * site->cameras + camera].count);
        job.features[camera].items = calloc((size_t)most, sizeof(feature));
        made &= job.features[camera].items != NULL;
    }
    const sst_status status =
        made ? run_search(&job, matches) : FAIL(SST_ERR_MEMORY, "cannot allocate the footage's features");
    for (int camera = 0; camera < site->cameras; camera++)
        free(job.features[camera].items);
    free(job.pairs);
    return status;
}
