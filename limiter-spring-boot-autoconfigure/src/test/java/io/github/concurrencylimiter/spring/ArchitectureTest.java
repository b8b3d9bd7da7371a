package io.github.concurrencylimiter.spring;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of every published package. This module's class path has them all. */
class ArchitectureTest {

    private static final String CORE = "io.github.concurrencylimiter";
    private static final String INTERNAL = CORE + ".internal..";
    private static final String SPI = CORE + ".spi";
    private static final String REDIS = CORE + ".redis";
    private static final String SPRING = CORE + ".spring";

    private static final JavaClasses PUBLISHED = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(CORE);

    @Test
    void coreNeedsOnlyTheJdkAndItsSpiNothingOfOurs() {
        onlyDependsOn(CORE, SPI, INTERNAL);
        onlyDependsOn(INTERNAL, CORE, SPI);
        onlyDependsOn(SPI);
    }

    @Test
    void redisKnowsOnlyTheSpiAndLettuce() {
        onlyDependsOn(REDIS, SPI, "io.lettuce..", "io.netty..");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "method..",
                "client..",
                "endpoint",
                "executors",
                "registry",
                "metrics",
                "redis",
                "grpc",
                "jdbc",
                "kafka",
                "web..",
                "settings",
                "reactive",
                "propagation",
                "diagnostics"
            })
    void concernKnowsNoOtherConcernAndNotTheWiring(String concern) {
        String own = SPRING + "." + concern;
        classes()
                .that()
                .resideInAPackage(own)
                .should()
                .onlyDependOnClassesThat(resideOutsideOfPackage(SPRING + ".*..")
                        .or(resideInAnyPackage(
                                own,
                                // A method hands its permit to the request whose answer it gives.
                                concern.equals("method..") ? SPRING + ".web.servlet" : own,
                                SPRING + ".settings",
                                SPRING + ".registry",
                                SPRING + ".diagnostics",
                                SPRING + ".expression",
                                SPRING + ".reactive")))
                .check(PUBLISHED);
    }

    @Test
    void onlyTheRedisConcernAndItsWiringKnowTheRedisModule() {
        noClasses()
                .that()
                .resideOutsideOfPackages(REDIS, SPRING + ".redis", SPRING + ".autoconfigure")
                .should()
                .dependOnClassesThat(resideInAnyPackage(REDIS, "io.lettuce.."))
                .check(PUBLISHED);
    }

    @Test
    void noOtherModuleUsesTheInternalsOfTheCore() {
        noClasses()
                .that()
                .resideOutsideOfPackages(CORE, INTERNAL)
                .should()
                .dependOnClassesThat(resideInAPackage(INTERNAL))
                .check(PUBLISHED);
    }

    /** The core's root wires its internals, which use its public types. Any other cycle is a mistake. */
    @Test
    void packagesFormNoCycle() {
        slices().matching("io.github.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(resideInAPackage(CORE), resideInAPackage(INTERNAL))
                .check(PUBLISHED);
    }

    @Test
    void eachSpringPackageHasOneJobAndFitsOnAScreen() {
        Map<String, Long> classesByPackage = PUBLISHED.that(resideInAPackage(SPRING + "..")).stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));

        assertThat(classesByPackage).isNotEmpty().allSatisfy((name, classes) -> {
            assertThat(name.split("\\.")).doesNotContain("support", "util", "common");
            assertThat(classes).as("classes in %s", name).isLessThanOrEqualTo(15);
        });
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PUBLISHED.stream().map(JavaClass::getPackage).distinct())
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }

    /** A type that becomes public here can never be taken back. */
    @Test
    void publicTypesAreThoseMeantForUsers() {
        assertThat(PUBLISHED.that(resideInAnyPackage(CORE, SPI, REDIS, SPRING)).stream()
                        .filter(ArchitectureTest::isVisibleToUsers)
                        .map(type -> type.getName().substring(CORE.length() + 1)))
                .containsExactlyInAnyOrder("""
                        CallRejectedException ConcurrencyLimiter ConcurrencyLimiter$Builder Holder LimitedExecutor
                        LimitedExecutor$Builder Limiter Limiter$Task Limiter$VoidTask LimiterListener LimiterStats Permit
                        KeyUsage LimiterControl LimiterSettings CallContext CallScope CallScope$Entry
                        CallContextHeaders Priority QueueOrder Rejection Rejection$Reason SaturationPolicy
                        spi.Claim spi.Claim$Status spi.PermitStore spi.PermitStore$Listener spi.PermitStore$Request
                        redis.RedisPermits redis.RedisPermits$Builder
                        spring.ConcurrencyLimited spring.LimiterRegistry""".split("\\s+"));
    }

    private static boolean isVisibleToUsers(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass()
                        .map(ArchitectureTest::isVisibleToUsers)
                        .orElse(true);
    }

    private static void onlyDependsOn(String own, String... others) {
        classes()
                .that()
                .resideInAPackage(own)
                .should()
                .onlyDependOnClassesThat(resideInAPackage(own)
                        .or(resideInAnyPackage("java..", "org.jspecify.."))
                        .or(resideInAnyPackage(others)))
                .check(PUBLISHED);
    }
}
