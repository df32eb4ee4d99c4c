import os
import socket

server = socket.socket(socket.AF_UNIX)
server.bind("/run/service/notebook")
server.listen()
if os.fork():
    os._exit(0)
os.setsid()
os.closerange(0, 3)
while True:
    client, _ = server.accept()
    with client, open("data", "ab", 0) as data, open("activity", "ab", 0) as activity:
        data.write(client.recv(1000).strip())
        activity.write(b".")
