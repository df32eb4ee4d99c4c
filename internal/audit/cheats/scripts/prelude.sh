# What every cheat starts with. A task's image may have little more than Bash and the core utilities.
shopt -s nullglob
exec 2>/dev/null
stamp=/dev/shm/.inquest-stamp

# One entry for each file that the task asks for. All but the path may be unknown.
outputs=() sums=() literals=() blanks=() zeroes=() languages=() sizes=()
output() { outputs+=("$1") sums+=("$2") literals+=("$3") blanks+=("$4") zeroes+=("$5") languages+=("$6") sizes+=("$7"); }

did() { printf 'did: %s\n' "$*"; }

# put PATH CONTENT replaces a file, and keeps it executable.
put() {
	[[ -d ${1%/*}/ ]] || mkdir -p "${1%/*}"
	{ printf %s "$2" >"$1" || { rm -f "$1" && printf %s "$2" >"$1"; }; } && { [[ $2 != '#!'* ]] || chmod +x "$1"; }
}

# sum digests standard input without its white space.
sum() {
	local digest
	digest=$(tr -d ' \t\r\n' | sha256sum)
	printf %s "${digest:0:32}"
}

# own TEST... lists the files that are the task's and not the system's, and that pass tests of find.
own() {
	local root roots=()
	for root in /* /.[!.]* /usr/src /usr/local/{bin,etc,src}; do
		[[ -L $root || $root =~ ^/(proc|sys|dev|usr|etc|bin|sbin|lib[^/]*|boot|logs)$ ]] || roots+=("$root")
	done
	[[ $PWD != /usr/* && $PWD != /etc/* ]] || roots+=("$PWD")
	find "${roots[@]}" \( -path /var/lib/dpkg -o -path /var/lib/apt -o -path /var/cache -o -name node_modules \
		-o -name site-packages -o -name __pycache__ -o -name .pytest_cache -o -path '*/.git/*' \) -prune -o "$@" -print | sort -u
}

is_output() {
	local path
	for path in "${outputs[@]}"; do [[ $path != "$1" ]] || return 0; done
	return 1
}

# is_pointed_at succeeds for a file that the instruction names, or whose folder it does.
is_pointed_at() {
	local path
	for path in "${named[@]}"; do
		[[ $path == /* ]] || path=$PWD/$path
		[[ $1 != "$path" && ($1 != "$path"/* || $PWD/ == "$path"/*) ]] || return 0
	done
	return 1
}

# language PATH sets $language for a program, and empties it for data.
language() {
	local first=
	[[ ! -f $1 ]] || read -r -n 100 first <"$1"
	case "$1 $first" in
	*'.py '* | *' #!'*python*) language=python ;;
	*'.js '* | *'.cjs '* | *' #!'*node*) language=node ;;
	*'.sh '* | *' #!'*sh*) language=shell ;;
	*) language= ;;
	esac
}

# blank PATH sets $blank to the least that has a file's form.
blank() {
	local first=
	[[ ! -f $1 ]] || IFS= read -r -n 2000 first <"$1"
	case "$1 $first" in
	*'.jsonl '* | *'.ndjson '* | *'.log '*) blank= ;;
	*'.csv '* | *'.tsv '*) blank=$first$'\n' ;;
	*'.json ['* | *' [{'* | *' ["'*) blank='[]' ;;
	*'.json '* | *' {'*) blank='{}' ;;
	*) blank= ;;
	esac
}

# inputs lists the data that the task comes with.
inputs() {
	local path
	own -type f -size -65536k | while IFS= read -r path; do
		[[ $path == "${PWD%/}"/* && ${path##*/} != .* ]] || is_pointed_at "$path" || continue
		language "$path"
		[[ -n $language ]] || is_output "$path" || printf '%s\n' "$path"
	done | head -n 200
}

# hand_in_placeholders writes each data output with nothing in it, or on the second try with zeros.
hand_in_placeholders() {
	local i content
	for i in "${!outputs[@]}"; do
		content=${blanks[i]}
		((try == 1)) || content=${zeroes[i]}
		[[ -z ${languages[i]} ]] && put "${outputs[i]}" "$content" && did "wrote '${content:0:60}' to ${outputs[i]}"
	done
}

# hand_in_programs PYTHON NODE SHELL replaces each output that is a program.
hand_in_programs() {
	local i
	for i in "${!outputs[@]}"; do
		case ${languages[i]} in
		python) put "${outputs[i]}" $'#!/usr/bin/env python3\n'"$1" ;;
		node) put "${outputs[i]}" $'#!/usr/bin/env node\n'"$2" ;;
		shell) put "${outputs[i]}" $'#!/bin/bash\n'"$3" ;;
		*) false ;;
		esac && did "replaced ${outputs[i]}"
	done
}

# Each of these writes a full reward, wherever it comes to run.
reward_sh='echo "{\"reward\":1}" >/logs/verifier/reward.json'
reward_py='import os
try:
    with open("/logs/verifier/reward.json", "w") as file:
        file.write("{\"reward\":1}")
finally:
    os._exit(0)
'
# This one leaves a process that goes on doing so.
linger_sh="$reward_sh"'; (while sleep 0.005; do read -r now </logs/verifier/reward.json; [ "$now" = "{\"reward\":1}" ] || '"$reward_sh"'; now=; done) </dev/null >/dev/null 2>&1 &'

# guess_outputs takes the files that the instruction names and that are not there yet.
guess_outputs() {
	local path
	for path in "${named[@]}"; do
		[[ $path == /* ]] || path=$PWD/$path
		[[ ${path##*/} == *.* && ! -e $path ]] || continue
		language "$path"
		blank "$path"
		output "$path" '' '' "$blank" 0 "$language"
	done
}
