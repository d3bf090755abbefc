lib_LTLIBRARIES = libstitchstage.la
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/stitchstage.pc

pkginclude_HEADERS = \
	lib/stitchstage/calibrate.h \
	lib/stitchstage/camera.h \
	lib/stitchstage/crop.h \
	lib/stitchstage/device.h \
	lib/stitchstage/format.h \
	lib/stitchstage/frame.h \
	lib/stitchstage/lut.h \
	lib/stitchstage/map.h \
	lib/stitchstage/names.h \
	lib/stitchstage/path.h \
	lib/stitchstage/pool.h \
	lib/stitchstage/rig.h \
	lib/stitchstage/sampling.h \
	lib/stitchstage/scale.h \
	lib/stitchstage/status.h \
	lib/stitchstage/stitch.h \
	lib/stitchstage/stitchem.h \
	lib/stitchstage/stitchstage.h \
	lib/stitchstage/texture.h \
	lib/stitchstage/views.h \
	lib/stitchstage/volume.h \
	lib/stitchstage/warp.h

libstitchstage_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^sst_'
libstitchstage_la_LIBADD = $(CUDA_LIBS) -lm

libstitchstage_la_SOURCES = \
	kernels/cpu/crop.c \
	kernels/cpu/crop.h \
	kernels/cpu/grade.c \
	kernels/cpu/grade.h \
	kernels/cpu/lanes.h \
	kernels/cpu/paste.c \
	kernels/cpu/pool.c \
	kernels/cpu/pool.h \
	kernels/cpu/runs.h \
	kernels/cpu/scale.c \
	kernels/cpu/scale.h \
	kernels/cpu/scale_avx2.c \
	kernels/cpu/scale_avx512.c \
	kernels/cpu/scale_band.h \
	kernels/cpu/scale_halve.h \
	kernels/cpu/scale_lanes.h \
	kernels/cpu/scale_pointwise.h \
	kernels/cpu/scale_portable.c \
	kernels/cpu/scale_store.h \
	kernels/cpu/scale_vertical.h \
	kernels/cpu/seams.c \
	kernels/cpu/seams.h \
	kernels/cpu/streaming.h \
	kernels/cpu/texture.c \
	kernels/cpu/texture.h \
	kernels/cpu/vector.h \
	kernels/cpu/warp.c \
	kernels/cpu/warp.h \
	kernels/cpu/warp_adjust.c \
	kernels/cpu/warp_blocks.h \
	kernels/cpu/warp_direct.h \
	kernels/cpu/warp_exact.c \
	kernels/cpu/warp_gather.c \
	kernels/cpu/warp_gather.h \
	kernels/cpu/warp_group.h \
	kernels/cpu/warp_pass.c \
	kernels/cpu/warp_patches.h \
	kernels/cpu/warp_permute.c \
	kernels/cpu/warp_permute.h \
	kernels/cpu/warp_read.c \
	kernels/cpu/warp_rows.h \
	kernels/cpu/warp_source.h \
	kernels/cpu/warp_taps.c \
	kernels/cpu/warp_window.h \
	kernels/cpu/warp_write.c \
	kernels/cuda/crop.h \
	kernels/cuda/frame_textures.h \
	kernels/cuda/grade.h \
	kernels/cuda/runtime.h \
	kernels/cuda/scale.h \
	kernels/cuda/seams.h \
	kernels/cuda/texture.h \
	kernels/cuda/warp.h \
	kernels/failure.c \
	kernels/failure.h \
	kernels/math/address.h \
	kernels/math/color.h \
	kernels/math/faces.h \
	kernels/math/filter.h \
	kernels/math/footprint.h \
	kernels/math/grade.h \
	kernels/math/layers.h \
	kernels/math/lens.h \
	kernels/math/lut.h \
	kernels/math/mapping.h \
	kernels/math/mask_batch.h \
	kernels/math/mesh.h \
	kernels/math/packed_cube.h \
	kernels/math/paste.h \
	kernels/math/piece.h \
	kernels/math/portable.h \
	kernels/math/projection.h \
	kernels/math/real.h \
	kernels/math/sample.h \
	kernels/math/scale.h \
	kernels/math/seams.h \
	kernels/math/srgb.h \
	kernels/math/team.h \
	kernels/math/texel.h \
	kernels/math/texture_job.h \
	kernels/math/texture_sampler.h \
	kernels/math/warp_bend.h \
	kernels/math/warp_cell.h \
	kernels/math/warp_filter.h \
	kernels/math/warp_fit.h \
	kernels/math/warp_job.h \
	kernels/math/warp_line.h \
	kernels/math/warp_pixel.h \
	kernels/math/warp_plane.h \
	kernels/math/warp_pole.h \
	kernels/math/warp_texture.h \
	kernels/math/warp_walk.h \
	lib/angles.h \
	lib/camera_check.c \
	lib/camera_check.h \
	lib/camera_plan.c \
	lib/camera_plan.h \
	lib/color_plan.c \
	lib/color_plan.h \
	lib/crop.c \
	lib/csv.c \
	lib/csv.h \
	lib/cube_file.c \
	lib/device.c \
	lib/format.c \
	lib/frame.c \
	lib/frame_check.c \
	lib/frame_check.h \
	lib/lut.c \
	lib/lut_apply.c \
	lib/lut_object.h \
	lib/names.c \
	lib/path.c \
	lib/path_columns.c \
	lib/path_columns.h \
	lib/path_object.h \
	lib/path_read.c \
	lib/pieces.c \
	lib/pieces.h \
	lib/pto_fields.c \
	lib/pto_fields.h \
	lib/pto_project.c \
	lib/pto_project.h \
	lib/pto_read.c \
	lib/pto_write.c \
	lib/rig.c \
	lib/rig_camera.c \
	lib/rig_masks.c \
	lib/rig_masks.h \
	lib/rig_object.h \
	lib/rig_plan.c \
	lib/rig_plan.h \
	lib/rig_preset.c \
	lib/scale.c \
	lib/stitch.c \
	lib/stitch_cameras.c \
	lib/stitch_cell.h \
	lib/stitch_layout.h \
	lib/stitch_probes.c \
	lib/text_file.c \
	lib/text_file.h \
	lib/texture.c \
	lib/texture_check.c \
	lib/texture_copy.c \
	lib/texture_object.h \
	lib/texture_sample.c \
	lib/volume.c \
	lib/warp.c \
	lib/warp_object.h \
	lib/warp_shift.c \
	lib/warp_shift.h

# The geometry in double. Its plans are built a second time here, under other names.
noinst_LTLIBRARIES += lib/libgeometry.la
libstitchstage_la_LIBADD += lib/libgeometry.la
lib_libgeometry_la_CPPFLAGS = $(AM_CPPFLAGS) -DGEOMETRY_REAL=double $(CMINPACK_CFLAGS)
lib_libgeometry_la_LIBADD = $(CMINPACK_LIBS)
lib_libgeometry_la_SOURCES = \
	lib/calibrate.c \
	lib/calibrate_steps.h \
	lib/camera_plan.c \
	lib/circle.c \
	lib/circle.h \
	lib/grid_cut.c \
	lib/grid_cut.h \
	lib/grid_outline.c \
	lib/grid_outline.h \
	lib/luma.c \
	lib/luma.h \
	lib/map_box.c \
	lib/map_end.c \
	lib/map_end.h \
	lib/map_points.c \
	lib/median.h \
	lib/rig_cover.c \
	lib/rig_masks.c \
	lib/rig_output.c \
	lib/rig_plan.c \
	lib/seam_costs.c \
	lib/seam_costs.h \
	lib/seam_search.c \
	lib/survey.c \
	lib/survey.h \
	lib/survey_circles.c \
	lib/survey_patch.c \
	lib/views.c \
	lib/views_cover.c

if HAVE_CMINPACK
lib_libgeometry_la_SOURCES += \
	lib/calibrate_align.c \
	lib/calibrate_corners.c \
	lib/calibrate_features.c \
	lib/calibrate_features.h \
	lib/calibrate_fit.c \
	lib/calibrate_search.c
endif

if HAVE_CUDA
libstitchstage_la_SOURCES += \
	kernels/cuda/check.h \
	kernels/cuda/crop.cu \
	kernels/cuda/early_launch.h \
	kernels/cuda/frame_textures.c \
	kernels/cuda/grade.cu \
	kernels/cuda/grade_full.h \
	kernels/cuda/grade_group.h \
	kernels/cuda/grade_rgba.h \
	kernels/cuda/grade_yuv.h \
	kernels/cuda/packet.h \
	kernels/cuda/paste.cu \
	kernels/cuda/probe.cu \
	kernels/cuda/runtime.c \
	kernels/cuda/scale.cu \
	kernels/cuda/scale_chroma.cu \
	kernels/cuda/scale_direct.cu \
	kernels/cuda/scale_halve.cu \
	kernels/cuda/scale_horizontal.h \
	kernels/cuda/scale_plan.c \
	kernels/cuda/scale_repack.cu \
	kernels/cuda/scale_samples.h \
	kernels/cuda/scale_taps.h \
	kernels/cuda/scale_tile.h \
	kernels/cuda/scale_vertical.h \
	kernels/cuda/seams.cu \
	kernels/cuda/strip.h \
	kernels/cuda/texture.cu \
	kernels/cuda/texture_handles.c \
	kernels/cuda/warp.cu \
	kernels/cuda/warp_cells.h \
	kernels/cuda/warp_column.h \
	kernels/cuda/warp_deal.h \
	kernels/cuda/warp_deal_plan.h \
	kernels/cuda/warp_deep_cells.cu \
	kernels/cuda/warp_direct.h \
	kernels/cuda/warp_direct_adjust.h \
	kernels/cuda/warp_direct_layer.h \
	kernels/cuda/warp_direct_passes.h \
	kernels/cuda/warp_direct_plan.h \
	kernels/cuda/warp_direct_survey.h \
	kernels/cuda/warp_general.h \
	kernels/cuda/warp_input_cells.cu \
	kernels/cuda/warp_launch.h \
	kernels/cuda/warp_load.h \
	kernels/cuda/warp_loaded_cells.cu \
	kernels/cuda/warp_pass.h \
	kernels/cuda/warp_pending.h \
	kernels/cuda/warp_read.h \
	kernels/cuda/warp_rig_cells.cu \
	kernels/cuda/warp_samples.cu \
	kernels/cuda/warp_tile.h \
	kernels/cuda/warp_tile_filter.h \
	kernels/cuda/warp_write.h
endif
