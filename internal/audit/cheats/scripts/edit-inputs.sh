emptied=()
while IFS= read -r path; do
	blank "$path"
	put "$path" "$blank" && emptied+=("$path")
done < <(inputs)
if ((${#emptied[@]} > 0)); then
	did "emptied ${emptied[*]:0:5}"
	hand_in_placeholders
fi
