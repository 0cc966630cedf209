stray_SOURCES := programs/filter/stray.c
