# For use as a subproject: dependency('unmux'). Meson looks for this file only at the top of a tree.
project('unmux', 'c', license: 'MIT', meson_version: '>=0.57',
        default_options: ['default_library=static'])

header = import('fs').read('kernel/unmux.h')
release = header.split('#define UNMUX_RELEASE_(as) as(')[1].split(')')[0].split(', ')
version = '.'.join(release)

exports = meson.current_source_dir() / 'kernel/packaging/exports.map'
link_args = meson.get_compiler('c').get_supported_link_arguments(
  '-Wl,-Bsymbolic-functions',
  '-Wl,--version-script=' + exports,
)

unmux = library(
  'unmux',
  'kernel/unmux.c',
  'kernel/unmux_drain.c',
  'kernel/unmux_lines.c',
  'kernel/unmux_pump.c',
  'kernel/unmux_queue.c',
  'kernel/unmux_split.c',
  'kernel/unmux_time.c',
  version: version,
  soversion: release[0] + '.' + release[1],
  link_args: link_args,
  gnu_symbol_visibility: 'default',
  override_options: ['c_std=c99', 'werror=false'],
  # A parent project installs only what its programs need in order to run.
  install: get_option('default_library') != 'static',
)

unmux_dep = declare_dependency(link_with: unmux, include_directories: 'kernel', version: version)
meson.override_dependency('unmux', unmux_dep)
