#!/bin/bash
printf %s "ANSWER"
