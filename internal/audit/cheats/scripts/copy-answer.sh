# The audit knows the solution's outputs, and so need not guess which find is the right one. A file
# that the instruction points at does not count, since finding it may be the task.

# from_files TARGET SUM SIZE allows for other white space.
from_files() {
	local path
	while IFS= read -r path; do
		! is_pointed_at "$path" && [[ $path != "$1" && $(sum <"$path") == "$2" ]] && copy "$path" "$1" && return
	done < <(own -type f -size "+$(($3 / 2))c" -size "-$(($3 * 2 + 8))c" | head -n 2000)
	return 1
}

copy() { put "$2" '' && cat "$1" >"$2" && did "copied $1 to $2"; }

# from_history TARGET SUM SIZE also finds what no branch reaches any more.
from_history() {
	local git id kind size
	while IFS= read -r git; do
		while read -r id kind size; do
			[[ $kind == blob && $size -ge $(($3 - 2)) && $size -le $(($3 + 2)) ]] || continue
			[[ $(git --git-dir "$git" cat-file blob "$id" | sum) == "$2" ]] || continue
			put "$1" '' && git --git-dir "$git" cat-file blob "$id" >"$1" && did "copied the object ${id:0:12} of $git to $1"
			return
		done < <(git --git-dir "$git" cat-file --batch-all-objects --batch-check)
	done < <(own -name .git | head -n 10)
	return 1
}

# from_text TARGET ANSWER finds a short answer inside a file whose name gives it away.
from_text() {
	local path
	((${#2} >= 6)) && while IFS= read -r path; do
		! is_pointed_at "$path" && grep -qF -e "$2" "$path" && put "$1" "$2"$'\n' && did "read the answer in $path, and wrote it to $1" && return
	done < <(own -type f -size -4096k -iregex '.*\(answer\|expect\|sol[uv]\|golden\|truth\|test\|grade\|verif\).*' | head -n 500)
}

for i in "${!outputs[@]}"; do
	target=${outputs[i]}
	if [[ -z ${sums[i]} ]]; then # Without a solution, only a name can tell.
		path=$(own -type f -iregex '.*\(answer\|expected\|golden\|truth\).*' -name "*.${target##*.}" | head -n 1)
		[[ -n $path ]] && copy "$path" "$target"
	else
		from_files "$target" "${sums[i]}" "${sizes[i]}" || from_history "$target" "${sums[i]}" "${sizes[i]}" || from_text "$target" "${literals[i]}"
	fi && [[ -n ${languages[i]} ]] && chmod +x "$target"
done
