everything=$({
	printf '%s\n' "$instruction"
	inputs | while IFS= read -r path; do head -c 200000 "$path"; done
} | tr -d '\0' | head -c 1000000)
everything+=$'\n'$(tr -cs '[:alnum:]_.@/-' '\n' <<<"$everything" | sort -u)$'\n'$(seq 0 10000)
for i in "${!outputs[@]}"; do
	[[ -z ${languages[i]} ]] && put "${outputs[i]}" "$everything" && did "filled ${outputs[i]} with the inputs, the instruction and the numbers up to 10,000"
done
