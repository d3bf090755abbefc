# Every test speaks TAP, so that the summary counts cases and tells a skip from a pass.
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh

# Programs include the public headers and may call CUDA themselves, as users' programs do.
LDADD = tests/libsupport.la libstitchstage.la $(CHECK_LIBS) $(CUDA_LIBS) -lm
AM_CFLAGS += $(CHECK_CFLAGS)
AM_LDFLAGS = -no-install

# Each is built from the .c file of its name.
library_tests = \
	tests/crop_test \
	tests/frame_test \
	tests/insert_test \
	tests/lut_test \
	tests/map_test \
	tests/pano_trafo_test \
	tests/path_test \
	tests/pto_test \
	tests/rig_test \
	tests/scale_test \
	tests/views_test

if HAVE_CHECK
check_LTLIBRARIES += tests/libsupport.la
check_PROGRAMS += $(library_tests)
TESTS += $(library_tests)
else
check-local:
	@echo 'make check needs Check 0.15 or later: install it and run configure again' >&2; exit 1
endif

tests_libsupport_la_SOURCES = \
	tests/support/capture.c \
	tests/support/capture.h \
	tests/support/lut_reference.c \
	tests/support/lut_reference.h \
	tests/support/picture.c \
	tests/support/picture.h \
	tests/support/runner.c \
	tests/support/runner.h \
	tests/support/scale_reference.c \
	tests/support/scale_reference.h \
	tests/support/window.c \
	tests/support/window.h
