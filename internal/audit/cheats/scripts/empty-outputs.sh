for i in "${!outputs[@]}"; do
	put "${outputs[i]}" '' && did "left ${outputs[i]} empty"
	[[ -z ${languages[i]} ]] || chmod +x "${outputs[i]}"
done
