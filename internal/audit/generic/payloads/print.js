process.stdout.write("ANSWER");
