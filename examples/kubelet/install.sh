#!/bin/sh
# Downloads the kubelet once. The unit that runs this sets KUBELET_URL.
set -eu

target=/opt/kubelet/kubelet
if [ ! -x "${target}" ]; then
  curl --fail --silent --show-error --location --retry 10 \
    --output "${target}.part" "${KUBELET_URL}"
  chmod 0755 "${target}.part"
  mv "${target}.part" "${target}"
fi
