package io.github.concurrencylimiter.spring.web;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.http.HttpHeaders;

/** One request on a socket of its own, so that a test can send any path verbatim and hang up at any moment. */
final class Client implements AutoCloseable {

    record Answer(int status, HttpHeaders headers, String body) {
        String header(String name) {
            return headers.getFirst(name);
        }
    }

    private static final int PATIENCE_MILLIS = 60_000;

    private final Socket socket;
    private final InputStream in;

    Client(int port, String method, String path, String... headers) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(PATIENCE_MILLIS);
        in = new BufferedInputStream(socket.getInputStream());
        String request = method + " " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                + Arrays.stream(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n";
        socket.getOutputStream().write(request.getBytes(US_ASCII));
    }

    void send(String body) throws IOException {
        socket.getOutputStream().write(body.getBytes(UTF_8));
    }

    /** Reads until the server closes the connection. A chunked body keeps its framing. */
    Answer answer() throws IOException {
        String[] parts = new String(in.readAllBytes(), UTF_8).split("\r\n\r\n", 2);
        List<String> lines = parts[0].lines().toList();
        HttpHeaders headers = new HttpHeaders();
        lines.stream().skip(1).map(line -> line.split(": ?", 2)).forEach(pair -> headers.add(pair[0], pair[1]));
        return new Answer(Integer.parseInt(lines.get(0).split(" ", 3)[1]), headers, parts[1]);
    }

    void readUntil(String text) throws IOException {
        StringBuilder seen = new StringBuilder();
        while (seen.indexOf(text) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("The answer ended without '" + text + "': " + seen);
            }
            seen.append((char) next);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
