package io.github.concurrencylimiter.spring.diagnostics;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ClassUtils;

/**
 * The classes that are looked up by name, to learn whether the application has their library. A native image finds a
 * class by name only if it has a hint, so each of these gets one.
 */
public enum OptionalClass {
    ASPECTJ("org.aspectj.weaver.tools.PointcutParser", "org.aspectj:aspectjweaver"),
    CONTEXT_SNAPSHOTS("io.micrometer.context.ContextSnapshotFactory", "io.micrometer:context-propagation"),
    COROUTINES("kotlinx.coroutines.reactor.MonoKt", "org.jetbrains.kotlinx:kotlinx-coroutines-reactor"),
    KOTLIN_REFLECT("kotlin.reflect.full.KClasses", "org.jetbrains.kotlin:kotlin-reflect"),
    MDC("org.slf4j.MDC", "org.slf4j:slf4j-api"),
    REACTOR("reactor.core.publisher.Flux", "io.projectreactor:reactor-core"),
    REQUEST_HOLDER("org.springframework.web.context.request.RequestContextHolder", "org.springframework:spring-web"),
    SECURITY_CONTEXT(
            "org.springframework.security.core.context.SecurityContextHolder",
            "org.springframework.security:spring-security-core"),
    SERVLET_REQUEST("jakarta.servlet.ServletRequest", "jakarta.servlet:jakarta.servlet-api");

    private final String className;
    private final String dependency;

    OptionalClass(String className, String dependency) {
        this.className = className;
        this.dependency = dependency;
    }

    public boolean isPresent(@Nullable ClassLoader loader) {
        return ClassUtils.isPresent(className, loader);
    }

    /** The Maven coordinates of its library, for a message. */
    public String dependency() {
        return dependency;
    }

    /** Named in {@code aot.factories}. */
    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            for (OptionalClass each : values()) {
                hints.reflection().registerTypeIfPresent(loader, each.className);
            }
        }
    }
}
