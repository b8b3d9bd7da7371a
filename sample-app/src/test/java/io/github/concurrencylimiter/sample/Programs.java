package io.github.concurrencylimiter.sample;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The programs that some tests need and a JDK does not bring. */
final class Programs {

    private Programs() {}

    /** Finds the program on PATH. Without it the test is skipped, or fails when CI=true. */
    static Path require(String name) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> missing(name + " is not on PATH"));
    }

    private static Path missing(String reason) {
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            return fail(reason + ", and CI=true allows no skipping");
        }
        // Maven counts skipped tests, but does not print why.
        System.err.println("SKIPPED: " + reason);
        return abort(reason);
    }
}
