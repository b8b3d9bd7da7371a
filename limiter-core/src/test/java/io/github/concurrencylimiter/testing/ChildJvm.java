package io.github.concurrencylimiter.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A JVM of its own, on the tests' class path. */
public final class ChildJvm {

    private ChildJvm() {}

    /** Gives all that it printed, once it has exited by itself and without an error. */
    public static String run(Path folder, Duration patience, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        Path log = folder.resolve("output.txt");
        Process jvm = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean exited = jvm.waitFor(patience.toSeconds(), TimeUnit.SECONDS);
            String output = Files.readString(log);
            assertThat(exited).as("exited, having printed: %s", output).isTrue();
            assertThat(jvm.exitValue()).as("exit code after: %s", output).isZero();
            return output;
        } finally {
            jvm.descendants().forEach(ProcessHandle::destroyForcibly);
            jvm.destroyForcibly();
        }
    }
}
