package io.github.concurrencylimiter.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.concurrencylimiter.fixtures.ChildJvm;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A {@link WorkerMain} in a process of its own. It ends when its standard input does, so with the tests at the latest. */
final class Jvm {

    private static List<Jvm> three;

    final Process process;

    private final PrintStream orders;
    private final Map<String, Consumer<String[]>> listeners = new ConcurrentHashMap<>();

    Jvm() {
        this(System.getProperty("java.class.path"));
    }

    Jvm(String classPath, String... options) {
        List<String> command = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-Xmx128m"));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", classPath, WorkerMain.class.getName()));
        try {
            process = ChildJvm.with(command.toArray(String[]::new)).start();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        orders = new PrintStream(process.getOutputStream(), true, UTF_8);
        Fixtures.daemon(() -> process.inputReader(UTF_8).lines().forEach(line -> {
            String[] words = line.split(" ", -1);
            listeners
                    .getOrDefault(words[0], logLine -> System.err.println("[" + process.pid() + "] " + line))
                    .accept(words);
        }));
    }

    /** Shared by the tests that leave them alive, as starting a JVM is most of what such a test would cost. */
    static synchronized List<Jvm> three() {
        if (three == null) {
            three = List.of(new Jvm(), new Jvm(), new Jvm());
        }
        return three;
    }

    void listen(String limiter, Consumer<String[]> listener) {
        listeners.put(limiter, listener);
    }

    void send(String line) {
        orders.println(line);
    }
}
