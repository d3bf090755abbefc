#include "tools/poses.h"

#include "tools/job.h"
#include "tools/rotation.h"
#include <math.h>
#include <string.h>

/* In the order w, x, y, z. */
static void quaternion_of(double quaternion[4], double m[3][3])
{
    /* This is 4 q q^T, and the row with the largest diagonal is the best conditioned multiple of q. */
    const double products[4][4] = {
        {1 + m[0][0] + m[1][1] + m[2][2], m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], 1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0]},
        {m[0][2] - m[2][0], m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1]},
        {m[1][0] - m[0][1], m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2]},
    };
    int best = 0;
    for (int i = 1; i < 4; i++)
        if (products[i][i] > products[best][best])
            best = i;
    for (int i = 0; i < 4; i++)
        quaternion[i] = products[best][i] / (2 * sqrt(products[best][best]));
}

/* COLMAP's names start at the folder that holds the views, and what follows the prefix names the frame. */
static sst_status print_prefix(AVBPrint *json, const char *pattern, int view, int count)
{
    const char *start = strstr(pattern, VIEW_PLACEHOLDER);
    const char *end = start + strlen(VIEW_PLACEHOLDER);
    while (start > pattern && start[-1] != '/')
        start--;
    const char *folder_end = strrchr(end, '/');
    end = folder_end ? folder_end + 1 : end + strcspn(end, "%.");

    char *part = av_strndup(start, (size_t)(end - start));
    char *prefix = part ? name_for_view(part, view, count) : NULL;
    for (const char *letter = prefix; letter && *letter; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == '"' || *letter == '\\')
            av_bprintf(json, "\\u%04x", (unsigned)*letter);
        else
            av_bprint_chars(json, *letter, 1);
    }
    const sst_status status = prefix ? SST_OK : SST_FAIL(SST_ERR_MEMORY, "out of memory");
    av_free(part);
    av_free(prefix);
    return status;
}

sst_status format_poses(AVBPrint *json, const view_list *views, sst_size size, const char *pattern)
{
    av_bprintf(json, "[\n  {\n    \"cameras\": [\n");
    for (int i = 0; i < views->count; i++) {
        sst_pinhole view;
        SST_TRY(sst_view_pinhole(&view, &views->camera[i], size.width, size.height));
        av_bprintf(json, "      {\n        \"image_prefix\": \"");
        SST_TRY(print_prefix(json, pattern, i, views->count));
        av_bprintf(json, "\",\n");
        double rotation[3][3], q[4];
        SST_TRY(rotation_between(rotation, &views->camera[0], &views->camera[i]));
        quaternion_of(q, rotation);
        if (i == 0)
            av_bprintf(json, "        \"ref_sensor\": true,\n");
        else
            av_bprintf(json,
                       "        \"cam_from_rig_rotation\": [%.12f, %.12f, %.12f, %.12f],\n"
                       "        \"cam_from_rig_translation\": [0, 0, 0],\n",
                       q[0], q[1], q[2], q[3]);
        av_bprintf(json,
                   "        \"camera_model_name\": \"PINHOLE\",\n"
                   "        \"camera_params\": [%.12g, %.12g, %.12g, %.12g]\n      }%s\n",
                   view.fx, view.fy, view.cx, view.cy, i + 1 < views->count ? "," : "");
    }
    av_bprintf(json, "    ]\n  }\n]\n");
    return av_bprint_is_complete(json) ? SST_OK : SST_FAIL(SST_ERR_MEMORY, "out of memory");
}
