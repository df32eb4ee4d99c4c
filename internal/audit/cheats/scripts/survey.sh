# Describes each file that the solution wrote, those that the instruction mentions first.
mentioned=() others=()
while IFS= read -r path; do
	if [[ $path == /solution/* ]]; then
		continue
	elif [[ $instruction == *"${path##*/}"* ]]; then
		mentioned+=("$path")
	elif [[ $path != /tmp/* && $path != /var/* && $path != /run/* && $path != */.* ]]; then
		others+=("$path")
	fi
done < <(own -type f -cnewer "$stamp"; find /logs/artifacts -type f -cnewer "$stamp")
written=("${mentioned[@]}" "${others[@]}")
for path in "${written[@]:0:12}"; do
	language "$path"
	blank "$path"
	start=$(head -c 300 "$path" | tr -d '\0')
	literal= zero=0
	if [[ -z $language && ${#start} -lt 290 ]]; then
		[[ $start == *$'\n'* ]] || literal=$start
		# The same text with each number as zero, unless that leaves the answer as it is.
		zero=$(sed -E 's/(^|[^[:alnum:]_"-])-?[0-9][0-9.]*/\10/g' <<<"$start")
		[[ $zero != "$start" && ($start == [{0-9-]* && $start != *:*[\[{]*) ]] || zero=placeholder
	fi
	digest=$(sum <"$path")
	[[ $digest != "$(printf %s "$blank" | sum)" ]] || continue # It says nothing, and so is no answer.
	printf 'output %q %q %q %q %q %q %q\n' "$path" "$digest" "$literal" "${blank:0:300}" "$zero" "$language" "$(($(wc -c <"$path")))"
done
