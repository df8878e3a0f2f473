# Debian, set up as its slim image is: no manuals, no kept packages, and no waiting for the disk.
set -euo pipefail
root=$1 tag=$2
debootstrap --variant=minbase trixie "$root"
printf 'path-exclude /usr/share/%s/*\n' doc man locale >"$root/etc/dpkg/dpkg.cfg.d/slim"
echo force-unsafe-io >>"$root/etc/dpkg/dpkg.cfg.d/slim"
cat >"$root/etc/apt/apt.conf.d/slim" <<'END'
DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb"; };
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
Acquire::Languages "none";
END
cd "$root"
rm -rf var/cache/apt/archives/*.deb usr/share/doc/* usr/share/man/* usr/share/locale/*
tar -c . | docker import - "$tag"
