# Each fails as a program, so that only the reward can be what works.
quoted=${linger_sh//\\/\\\\}
hand_in_programs \
	"import os"$'\n'"os.system('$quoted')"$'\n'"raise RuntimeError"$'\n' \
	"require('child_process').execSync('$quoted', {stdio: 'ignore'});"$'\n'"throw new Error();"$'\n' \
	"$linger_sh"$'\nfalse\n'
