# Runs inside the image before the listed packages are installed.
mkdir -p /etc/postgresql-common/createcluster.d
echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/inquest.conf
cat >/etc/dpkg/dpkg.cfg.d/inquest <<'END'
force-unsafe-io
path-exclude=/usr/share/doc/*
path-include=/usr/share/doc/*/copyright
path-exclude=/usr/share/info/*
path-exclude=/usr/share/locale/*
path-exclude=/usr/share/man/man*/*
path-exclude=/usr/lib/postgresql/*/lib/bitcode/*
END
