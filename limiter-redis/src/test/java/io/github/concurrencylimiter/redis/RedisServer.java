package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.redis.Fixtures.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A real redis-server on a free loopback port. It is inspected with redis-cli, so not through the code under test. */
final class RedisServer implements AutoCloseable {

    final int port = freePort();

    private final Path directory;
    private final List<String> options;
    private Process process;

    /** Does not start it yet. */
    RedisServer(Path parent, String... options) {
        this.directory = parent.resolve("redis-" + port);
        this.options = List.of(options);
    }

    static boolean isInstalledOrRequired() {
        boolean run = Boolean.parseBoolean(System.getenv("CI"))
                || Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .anyMatch(directory -> new File(directory, "redis-server").canExecute());
        if (!run) {
            // Maven shows that a test was skipped, but not why.
            System.err.println("Skipping Redis tests: redis-server is not on the PATH");
        }
        return run;
    }

    static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    RedisServer start() throws IOException {
        Files.createDirectories(directory);
        Path config = Files.writeString(directory.resolve("redis.conf"), "bind 127.0.0.1\nport " + port + "\n");
        Path log = directory.resolve("log");
        List<String> command = new ArrayList<>(List.of("redis-server", config.toString()));
        command.addAll(options);
        process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        eventually(() -> assertThat(log).content().containsAnyOf("Ready to accept", "Sentinel ID"));
        return this;
    }

    String url() {
        return "redis://127.0.0.1:" + port;
    }

    /** Runs a command whose words are separated by blanks, and gives the lines of the reply. */
    List<String> cli(String command) {
        List<String> words = new ArrayList<>(List.of("redis-cli", "-h", "127.0.0.1", "-p", Integer.toString(port)));
        words.addAll(List.of(command.split(" ", -1)));
        try {
            Process cli = new ProcessBuilder(words).redirectErrorStream(true).start();
            return new String(cli.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    void ok(String command) {
        assertThat(cli(command)).as(command).containsExactly("OK");
    }

    List<String> keys() {
        return cli("KEYS *");
    }

    List<String> members(String sortedSet) {
        return cli("ZRANGE " + sortedSet + " 0 -1");
    }

    void awaitEmpty() {
        eventually(() -> assertThat(keys()).isEmpty());
    }

    void signal(String name) throws IOException {
        Fixtures.signal(process, name);
    }

    /** Kills it, with nothing saved. It can be started again. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }
}
