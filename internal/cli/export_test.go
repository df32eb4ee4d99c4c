package cli

var UntilSignalled = untilSignalled
