FROM python:3.13-slim
WORKDIR /app
# Name each file. Copying a whole folder is how answers get into an image.
COPY requests.log .
