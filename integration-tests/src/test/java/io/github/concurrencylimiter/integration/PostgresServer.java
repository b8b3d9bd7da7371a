package io.github.concurrencylimiter.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.fixtures.Programs;
import io.github.concurrencylimiter.fixtures.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** A real PostgreSQL on a free loopback port. Without its programs the test is skipped, as {@link Programs} says. */
final class PostgresServer implements AutoCloseable {

    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path programs = findPrograms();
    private final Path directory = Files.createTempDirectory("postgres");
    private final int port = RedisServer.freePort();
    private volatile boolean running;

    PostgresServer() throws IOException {
        if (ROOT) {
            Files.setOwner(
                    directory,
                    directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        run("initdb", "--no-sync", "--auth=trust", "--username=shop", "--locale=C");
        Runtime.getRuntime().addShutdownHook(new Thread(this::crash));
        start();
    }

    /** Debian keeps them off the PATH. */
    private static Path findPrograms() {
        return Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .map(version -> version.toPath().resolve("bin"))
                .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                .findAny()
                .orElseGet(() -> Programs.require("initdb").getParent());
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=shop";
    }

    void start() {
        String options = "-p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off";
        run("pg_ctl", "start", "--wait", "--log=log", "--options=" + options);
        running = true;
    }

    /** Ends it with no word to its clients. It can be started again. */
    void crash() {
        if (running) {
            running = false;
            run("pg_ctl", "stop", "--wait", "--mode=immediate");
        }
    }

    private void run(String program, String... arguments) {
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", "postgres", "--") : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), "--pgdata=data"));
        command.addAll(List.of(arguments));
        try {
            Process process = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() throws IOException {
        crash();
        FileSystemUtils.deleteRecursively(directory);
    }
}
