#!/bin/bash
# usage: hip-kernel-resources.sh BUILD_FOLDER ARCH
# Lists what each kernel of a HIP build uses. Fails if one needs scratch memory or more LDS than a
# compute unit has, or if there are no kernels. Needs the LLVM tools of hip-toolchain.sh.
set -euo pipefail
build=$1 arch=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

print_kernel_metadata() { # OBJECT
  llvm-objcopy-19 -O binary --only-section=.hip_fatbin "$1" "$work"/bundle
  [ -s "$work"/bundle ] || return 0 # host code only
  clang-offload-bundler-19 --unbundle --type=o --targets=hipv4-amdgcn-amd-amdhsa--"$arch" \
    --input="$work"/bundle --output="$work"/code
  llvm-readelf-19 --notes "$work"/code
}

find "$build" -name '*.o' -not -path '*/CompilerId*' | sort |
  while read -r object; do print_kernel_metadata "$object"; done | llvm-cxxfilt-19 |
  awk -v arch="$arch" -v max_lds=65536 '
    /^  [ -] \.[a-z_]+:/ {
      sub(/^  [ -] \./, ""); key = $1; sub(/^[^ ]+ */, ""); kernel[key] = $0
      if (key != "wavefront_size:") next # the last key of a kernel
      scratch = kernel["private_segment_fixed_size:"]; lds = kernel["group_segment_fixed_size:"]
      bad = scratch != "0" || kernel["uses_dynamic_stack:"] == "true" || lds + 0 > max_lds
      printf "%-4s scratch %4d  lds %5d  vgpr %3d  sgpr %3d  %s\n", bad ? "FAIL" : "ok", scratch,
        lds, kernel["vgpr_count:"], kernel["sgpr_count:"], kernel["name:"]
      kernels++; failures += bad; delete kernel
    }
    END {
      printf "%s: %d kernels, %d with scratch or too much LDS\n", arch, kernels, failures
      exit kernels == 0 || failures > 0
    }'
