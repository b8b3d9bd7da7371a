package io.github.concurrencylimiter.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each Java block of the README is a whole type or a list of statements, and lacks only its imports. */
class ReadmeTest {

    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^```java\\R(.*?)^```");
    private static final Pattern TYPE = Pattern.compile("(?m)^(?:[a-z]+ )*(?:class|record|interface|enum) (\\w+)");
    private static final String IMPORTS = Stream.of(
                    "io.github.concurrencylimiter",
                    "io.github.concurrencylimiter.spring",
                    "java.time",
                    "java.util",
                    "java.util.concurrent",
                    "org.springframework.context.annotation",
                    "org.springframework.scheduling.annotation",
                    "org.springframework.stereotype",
                    "org.springframework.web.bind.annotation")
            .map(name -> "import " + name + ".*;")
            .collect(joining());

    static Stream<String> javaBlocks() throws IOException {
        return JAVA_BLOCK
                .matcher(Files.readString(Path.of("..", "README.md")))
                .results()
                .map(block -> block.group(1));
    }

    @ParameterizedTest(name = "block {index}")
    @MethodSource("javaBlocks")
    void javaBlockCompiles(String block, @TempDir Path directory) throws IOException {
        Matcher type = TYPE.matcher(block);
        boolean isType = type.find();
        Path file = directory.resolve((isType ? type.group(1) : "Statements") + ".java");
        Files.writeString(
                file, IMPORTS + (isType ? block : "class Statements { void run() throws Exception {" + block + "}}"));

        var errors = new ByteArrayOutputStream();
        String classPath = System.getProperty("java.class.path");
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-proc:none", "-encoding", "UTF-8", "-cp", classPath, file.toString());

        assertThat(status).as("javac said:%n%s", errors.toString(UTF_8)).isZero();
    }
}
