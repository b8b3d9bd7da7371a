package io.github.concurrencylimiter.docs;

import static java.util.stream.Collectors.joining;

import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * What a program can rely on in a type, one fact on each line. A compatible change only adds lines, so a line that is
 * gone is a break.
 */
final class ApiDescription {

    private static final String ROOT_PACKAGE = "io.github.concurrencylimiter.";

    private ApiDescription() {}

    static Stream<String> of(Class<?> type, boolean implementedByUsers) {
        return Stream.of(
                        Stream.of(kindOf(type) + typeParameters(type.getTypeParameters())),
                        isExtensible(type) ? Stream.of("can be extended") : Stream.<String>empty(),
                        supertypesOf(type).map(supertype -> "is a " + supertype.getTypeName()),
                        Stream.of(type.getFields()).map(ApiDescription::describe),
                        Stream.of(type.getConstructors()).map(ApiDescription::describe),
                        methodsOf(type).map(ApiDescription::describe),
                        type.isAnnotation() ? usesOf(type) : Stream.<String>empty(),
                        type.isAnnotation() || implementedByUsers ? Stream.of(dutiesOf(type)) : Stream.<String>empty())
                .flatMap(Function.identity())
                .map(fact -> (type.getName() + ": " + fact).replace(ROOT_PACKAGE, ""));
    }

    private static String kindOf(Class<?> type) {
        if (type.isInterface()) {
            return type.isAnnotation() ? "annotation" : "interface";
        }
        if (type.isEnum()) {
            return "enum";
        }
        return Modifier.isAbstract(type.getModifiers()) ? "abstract class" : "class";
    }

    private static boolean isExtensible(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers()) && !type.isSealed() && !type.isAnnotation();
    }

    /** Those that our types name. What the JDK's types extend in turn is the JDK's promise. */
    private static Stream<Type> supertypesOf(Class<?> type) {
        Stream<Type> direct =
                Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()));
        Stream<Type> inherited = Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(ApiDescription::isOurs)
                .flatMap(ApiDescription::supertypesOf);
        return Stream.concat(direct, inherited).filter(supertype -> supertype != Object.class);
    }

    /** With those that it inherits, as a method may move up to a supertype. */
    private static Stream<Method> methodsOf(Class<?> type) {
        return Stream.of(type.getMethods())
                .filter(method -> isOurs(method.getDeclaringClass()))
                .filter(method -> !method.isSynthetic() && !ReflectionUtils.isObjectMethod(method));
    }

    private static boolean isOurs(Class<?> type) {
        return type.getName().startsWith(ROOT_PACKAGE);
    }

    private static Stream<String> usesOf(Class<?> annotation) {
        return Stream.concat(
                Stream.of("is kept until "
                        + annotation.getAnnotation(Retention.class).value()),
                Stream.of(annotation.getAnnotation(Target.class).value()).map(target -> "can be put on a " + target));
    }

    /** All on one line, so that one more is a break too. */
    private static String dutiesOf(Class<?> type) {
        return "users must supply "
                + methodsOf(type)
                        .filter(method ->
                                Modifier.isAbstract(method.getModifiers()) && method.getDefaultValue() == null)
                        .map(Method::getName)
                        .sorted()
                        .toList();
    }

    private static String describe(Field field) {
        return staticOf(field.getModifiers()) + field.getGenericType().getTypeName() + " " + field.getName();
    }

    private static String describe(Constructor<?> constructor) {
        return "new" + parametersAndExceptions(constructor);
    }

    private static String describe(Method method) {
        Object value = method.getDefaultValue();
        return staticOf(method.getModifiers())
                + method.getName()
                + typeParameters(method.getTypeParameters())
                + parametersAndExceptions(method)
                + " returns " + method.getGenericReturnType().getTypeName()
                + (value == null ? "" : ", by default '" + ObjectUtils.nullSafeToString(value) + "'");
    }

    private static String staticOf(int modifiers) {
        return Modifier.isStatic(modifiers) ? "static " : "";
    }

    private static String parametersAndExceptions(Executable executable) {
        Type[] exceptions = executable.getGenericExceptionTypes();
        return "(" + names(executable.getGenericParameterTypes()) + (executable.isVarArgs() ? "...)" : ")")
                + (exceptions.length == 0 ? "" : " throws " + names(exceptions));
    }

    private static String typeParameters(TypeVariable<?>[] variables) {
        return variables.length == 0
                ? ""
                : Arrays.stream(variables)
                        .map(variable -> variable.getName() + " extends " + names(variable.getBounds()))
                        .collect(joining(", ", "<", ">"))
                        .replace(" extends java.lang.Object", "");
    }

    private static String names(Type[] types) {
        return Arrays.stream(types).map(Type::getTypeName).collect(joining(", "));
    }
}
