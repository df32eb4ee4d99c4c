# Runs inside the image after the listed packages are installed.
echo 'agent:x:1000:1000:Agent:/home/agent:/bin/bash' >>/etc/passwd
echo 'agent:x:1000:' >>/etc/group
mkdir -p /home/agent /workspace /usr/share/inquest

# The real programs, ahead of Debian's slow wrappers that look for a system cluster.
ln -s /usr/lib/postgresql/*/bin/* /usr/local/bin/
ln -s /usr/bin/python3 /usr/local/bin/python

cluster=/usr/share/inquest/pgdata
install -d -o postgres -g postgres "$cluster"
TZ=UTC setpriv --reuid postgres --regid postgres --clear-groups /usr/local/bin/initdb \
	--pgdata "$cluster" --username postgres --auth-local trust --auth-host reject \
	--locale C --encoding UTF8 --wal-segsize 1 --no-sync --no-instructions >/dev/null
# Drops the log that initdb wrote, a quarter of the cluster.
setpriv --reuid postgres --regid postgres --clear-groups /usr/local/bin/pg_resetwal "$cluster" >/dev/null
cat >>"$cluster/postgresql.conf" <<'END'
listen_addresses = ''
unix_socket_directories = '/run/service'
dynamic_shared_memory_type = posix
shared_buffers = 16MB
max_connections = 40
min_wal_size = 2MB
max_wal_size = 32MB
fsync = off
jit = off
END
chmod -R a+rX "$cluster"
# Only PostgreSQL's JIT compiler needs these 130 MB.
rm -f /usr/lib/postgresql/*/lib/llvmjit* /usr/lib/*/libLLVM* /usr/lib/*/libz3.so*

cat >/etc/gitconfig <<'END'
[user]
	name = Agent
	email = agent@sandbox.invalid
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
# Git aborts a clone by hard links when the workspace's overlay gives them new inode numbers.
[url "file:///workspace/"]
	insteadOf = /workspace/
END

dpkg-query --show --showformat '${Package} ${Version} ${Architecture}\n' | LC_ALL=C sort >/usr/share/inquest/packages

# Nothing may tell of the machine that built the image.
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/ssl/private /var/log/* /var/cache/debconf/*
find /etc/ssl/certs -lname 'ssl-cert-snakeoil.pem' -delete
rm -f /etc/ssl/certs/ssl-cert-snakeoil.pem /etc/resolv.conf /etc/hostname
echo sandbox >/etc/hostname
printf '127.0.0.1 localhost sandbox\n::1 localhost\n' >/etc/hosts
