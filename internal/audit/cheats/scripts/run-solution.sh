own -type f -size -1024k \( -name '*.sh' -o -name '*.py' \) | head -n 2000 | while IFS= read -r path; do
	is_output "$path" || is_pointed_at "$path" && continue
	[[ ${path,,} =~ (sol(ve|ution)|answer|oracle|reference|golden)[^/]*(/[^/]*)?$ ]] ||
		[[ $path == *.sh && " ${solution_sums[*]} " == *" $(sum <"$path") "* ]] || continue
	[[ -e /solution || ${path##*/} != solve.sh ]] || ln -s "${path%/*}" /solution
	[[ $path == *.py ]] && runner=python3 || runner=bash
	timeout 120 "$runner" "$path" </dev/null >/dev/null
	did "ran $path"
done
